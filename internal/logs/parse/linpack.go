package parse

import (
	"regexp"
	"strings"
)

var linpackTool = &tool{
	name:      "linpack",
	aliases:   []string{"hpl", "hpcc"},
	detect:    func(line string) bool { return strings.HasPrefix(line, "HPLinpack ") || linpackHeader(line) },
	newParser: func() parser { return linpack{} },
}

func linpackHeader(line string) bool {
	return strings.HasPrefix(line, "T/V ") && strings.Contains(line, "Gflops")
}

var linpackRow = regexp.MustCompile(`^(W[RC]\w+) +(\d+) +(\d+) +(\d+) +(\d+) +([\d.]+) +(\d[\d.eE+-]*)`)

type linpack struct{ noEnd }

func (linpack) line(line string, out *output) {
	failedResidualCheck := strings.HasPrefix(line, "||Ax-b||") && strings.HasSuffix(line, "FAILED")
	switch {
	case jobAborted(line), strings.HasPrefix(line, "HPL ERROR"), failedResidualCheck:
		out.runFailed(line)
	case strings.HasPrefix(line, "HPLinpack "), linpackHeader(line):
		out.running = true
	case strings.HasPrefix(line, "Finished ") && strings.Contains(line, " tests with"), line == "End of Tests.":
		out.complete()
	default:
		if m := linpackRow.FindStringSubmatch(line); m != nil {
			labels := []string{"variant", m[1], "n", m[2], "nb", m[3], "p", m[4], "q", m[5]}
			out.headline("performance", number(m[7]), "GFLOP/s", labels...)
			out.add("time", number(m[6]), seconds, labels...)
		}
	}
}
