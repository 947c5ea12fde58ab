package parse

import (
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
		_, out.test, _ = strings.Cut(shorten(line), " @ ")
		out.begin()
	case strings.Contains(line, " threads and ") && strings.HasSuffix(line, " connections"):
		_, connections, _ := strings.Cut(line, " and ")
		out.test = shorten(out.test + " -c " + firstField(connections))
	case key == "Non-2xx or 3xx responses", key == "Socket errors":
		for _, count := range wrkCount.FindAllString(value, -1) {
			p.errors += number(count)
		}
	case key == "Requests/sec":
		checkErrorShare(p.errors, p.requests, "error responses and socket errors", out)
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
