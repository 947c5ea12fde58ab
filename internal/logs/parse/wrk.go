package parse

import (
	"fmt"
	"regexp"
	"strings"
)

var wrkTool = &tool{
	name:      "wrk",
	aliases:   []string{"wrk2"},
	detect:    func(line string) bool { return wrkBanner(line) || strings.HasPrefix(line, "Thread Stats ") },
	newParser: func() parser { return &wrk{} },
}

func wrkBanner(line string) bool {
	return strings.HasPrefix(line, "Running ") && strings.Contains(line, " test @ ")
}

// wrkErrorShare is the share of errors above which the rate is not that of the
// service: errors are usually much faster or much slower than answers.
const wrkErrorShare = 0.01

var (
	wrkLatency  = regexp.MustCompile(`^(Latency|[\d.]+%) +([\d.]+)(us|ms|s|m|h)\b`)
	wrkRequests = regexp.MustCompile(`^(\d+) requests in `)
	wrkTransfer = regexp.MustCompile(`^([\d.]+)([KMGT]?)B$`)
	wrkCount    = regexp.MustCompile(`\d+`)
)

type wrk struct {
	noEnd
	requests, errors float64
}

func (p *wrk) line(line string, out *output) {
	switch key, value := keyValue(line, ":"); {
	case strings.HasPrefix(line, "unable to connect to "):
		out.runFailed(line)
	case wrkBanner(line):
		*p = wrk{}
		out.begin()
	case key == "Non-2xx or 3xx responses", key == "Socket errors":
		for _, count := range wrkCount.FindAllString(value, -1) {
			p.errors += number(count)
		}
	case key == "Requests/sec":
		if p.errors > wrkErrorShare*p.requests {
			out.runFailed(fmt.Sprintf("%.0f error responses and socket errors in %.0f requests", p.errors, p.requests))
		}
		out.headline("throughput", number(value), perSecond)
		out.addCost("errors", p.errors)
	case key == "Transfer/sec":
		if m := wrkTransfer.FindStringSubmatch(value); m != nil {
			out.add("transfer", number(m[1]), binaryPrefix(m[2])+"B/s")
			out.complete()
		}
	default:
		if m := wrkRequests.FindStringSubmatch(line); m != nil {
			p.requests = number(m[1])
		} else if m := wrkLatency.FindStringSubmatch(line); m != nil {
			name := "latency_mean"
			if percent, ok := strings.CutSuffix(m[1], "%"); ok {
				name = percentileName(percent)
			}
			unit := m[3]
			if unit == "m" {
				unit = "min"
			}
			out.add(name, number(m[2]), unit)
		}
	}
}
