package parse

import (
	"regexp"
	"strings"
)

var abTool = &tool{
	name:      "ab",
	aliases:   []string{"apachebench"},
	detect:    func(line string) bool { return abStart(line) || abHeading(line) },
	newParser: func() parser { return &ab{run: &loadRun{}} },
	emptyHint: "the run failed, or printed HTML: leave out -w",
}

func abStart(line string) bool {
	return strings.HasPrefix(line, "Benchmarking ") && strings.Contains(line, "(be patient)")
}

var (
	abHeading    = startsWith("Document Path:  ", "Concurrency Level:  ")
	abFailure    = contains("apr_socket_", "apr_poll", "apr_sockaddr_", "Test aborted after ")
	abLength     = regexp.MustCompile(`^\(Connect: .*Length: (\d+)`)
	abPercentile = regexp.MustCompile(`^(\d+)%\s+(\d+)( \(longest request\))?$`)
)

type ab struct {
	loadRuns
	run  *loadRun
	path string
	// inPercentiles is set within the table of percentiles.
	inPercentiles bool
}

func (p *ab) line(line string, out *output) {
	key, value := keyValue(line, ":")
	amount := number(firstField(value))
	switch {
	case abFailure(line):
		out.runFailed(line)
	case abStart(line):
		out.begin()
	case key == "Document Path":
		p.path = shorten(value)
	case key == "Concurrency Level":
		p.run = &loadRun{test: shorten(p.path + " -c " + value)}
		p.inPercentiles = false
		out.running = true
	case strings.HasPrefix(line, "Percentage of the requests served"):
		p.inPercentiles = true
	case p.inPercentiles:
		p.percentile(line)
	case !out.running:
	case key == "Complete requests":
		p.run.requests = amount
	case key == "Failed requests", key == "Non-2xx responses", key == "Write errors":
		p.run.errors += amount
	case key == "(Connect":
		// ab calls a response failed if its length is not that of the first, as with any dynamic page.
		if m := abLength.FindStringSubmatch(line); m != nil {
			p.run.errors -= number(m[1])
			p.run.add("length_mismatches", number(m[1]), "")
		}
	case key == "Requests per second":
		p.run.rate = amount
	case key == "Time per request" && strings.HasSuffix(value, "(mean)"):
		p.run.addLatency("mean", amount, "ms")
	case key == "Transfer rate" && strings.HasSuffix(value, "received"):
		p.run.add("transfer", amount, "KiB/s")
		p.keep(p.run, out)
	}
}

func (p *ab) percentile(line string) {
	m := abPercentile.FindStringSubmatch(line)
	switch {
	case m == nil:
	case m[1] == "100":
		p.run.addLatency("max", number(m[2]), "ms")
		p.inPercentiles = false
	default:
		p.run.addLatency(m[1], number(m[2]), "ms")
	}
}
