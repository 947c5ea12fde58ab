package parse

import (
	"regexp"
	"strings"
)

var memtierTool = &tool{
	name:    "memtier",
	aliases: []string{"memtier_benchmark"},
	detect: func(line string) bool {
		return memtierStart(line) || memtierPartial(line) || memtierHeader(line)
	},
	newParser: func() parser { return &memtier{} },
}

var (
	// memtierPartial accepts the tables that --run-count prints before that of the average.
	memtierPartial  = startsWith("BEST RUN RESULTS", "WORST RUN RESULTS")
	memtierFailure  = startsWith("Connection error", "connection dropped", "connect failed", "error: failed to prepare")
	memtierProgress = regexp.MustCompile(`^\[RUN #\d+ +\d+%.*?: +(\d+) ops`)
	memtierLatency  = regexp.MustCompile(`(Avg\.|p[\d.]+) Latency`)
)

func memtierStart(line string) bool {
	return strings.HasPrefix(line, "[RUN #") && strings.Contains(line, "] Preparing benchmark client")
}

func memtierHeader(line string) bool {
	return strings.HasPrefix(line, "Type ") && strings.Contains(line, " Ops/sec ") && strings.Contains(line, "KB/sec")
}

type memtier struct {
	loadRuns
	run     loadRun
	columns []string
	// partial is set within a table of only one of several runs.
	partial bool
	// operations is the count of the run that is under way.
	operations float64
}

func (p *memtier) line(line string, out *output) {
	switch {
	case memtierFailure(line) && out.running, strings.Contains(line, "] Interrupted by user"):
		out.runFailed(line)
	case memtierStart(line):
		if strings.HasPrefix(line, "[RUN #1]") {
			out.begin()
		}
		p.run.requests += p.operations
		p.operations = 0
	case strings.HasPrefix(line, "[RUN #"):
		if m := memtierProgress.FindStringSubmatch(line); m != nil {
			p.operations = number(m[1])
		}
	case strings.Contains(line, "handle error response"):
		p.run.errors++
	case memtierPartial(line), strings.HasPrefix(line, "RUN #") && strings.HasSuffix(line, " RESULTS"):
		p.partial = true
		out.running = true
	case line == "ALL STATS", strings.HasPrefix(line, "AGGREGATED AVERAGE RESULTS"):
		p.partial = false
	case memtierHeader(line) && !p.partial:
		p.columns = strings.Fields(memtierLatency.ReplaceAllString(line, "$1"))
		out.running = true
	case p.columns != nil:
		p.row(strings.Fields(line), out)
	}
}

func (p *memtier) row(cells []string, out *output) {
	if len(cells) != len(p.columns) {
		return
	}
	rate := number(cells[1])
	if cells[0] != "Totals" {
		if rate > 0 {
			prefix := strings.ToLower(cells[0]) + "_"
			p.run.add(prefix+"throughput", rate, perSecond)
			p.latencies(prefix, cells)
		}
		return
	}
	p.latencies("", cells)
	p.run.add("transfer", number(cells[len(cells)-1]), "KiB/s")
	run := p.run
	run.rate = rate
	run.requests += p.operations
	p.keep(&run, out)
	*p = memtier{loadRuns: p.loadRuns}
}

func (p *memtier) latencies(prefix string, cells []string) {
	for i, heading := range p.columns {
		// Old versions have one latency, the mean.
		if heading == "Avg." || heading == "Latency" {
			heading = "mean"
		}
		name := latencyStatistic(heading)
		if name != "" {
			p.run.add(prefix+name, number(cells[i]), "ms")
		}
	}
}
