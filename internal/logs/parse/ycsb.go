package parse

import (
	"regexp"
	"slices"
	"strings"
)

var ycsbTool = &tool{
	name:      "ycsb",
	detect:    func(line string) bool { return ycsbStart(line) || strings.HasPrefix(line, "[OVERALL], ") },
	newParser: func() parser { return &ycsb{} },
}

func ycsbStart(line string) bool {
	return strings.HasPrefix(line, "YCSB Client ") || strings.Contains(line, " 0 sec: 0 operations; ")
}

var (
	ycsbRow     = regexp.MustCompile(`^\[([\w-]+)\], ([^,]+), (\S+)$`)
	ycsbLatency = regexp.MustCompile(`^(?:(Average|Min|Max)|([\d.]+)(?:st|nd|rd|th)?Percentile)Latency\(([um]s)\)$`)
	// ycsbSuccesses has 0 for old versions, which print numbers.
	ycsbSuccesses = []string{"OK", "BATCHED_OK", "0"}
)

type ycsb struct {
	loadRuns
	run *loadRun
	// kept is set once the report has shown how operations ended.
	kept bool
}

func (p *ycsb) line(line string, out *output) {
	if ycsbStart(line) {
		out.running = true
	}
	m := ycsbRow.FindStringSubmatch(line)
	if m == nil {
		return
	}
	operation, measure := m[1], m[2]
	value := number(m[3])
	switch status, isStatus := strings.CutPrefix(measure, "Return="); {
	case operation == "OVERALL" && measure == "RunTime(ms)":
		out.running = true
	case operation == "OVERALL" && measure == "Throughput(ops/sec)":
		p.run = &loadRun{rate: value}
		p.kept = false
		out.running = true
		if value == 0 {
			out.runFailed("no operation was completed")
		}
	case p.run == nil, operation == "CLEANUP", strings.HasSuffix(operation, "-FAILED"):
	case isStatus:
		p.count(operation, status, value, out)
	default:
		p.latency(operation, measure, value)
	}
}

func (p *ycsb) count(operation, status string, count float64, out *output) {
	// VERIFY checks the data of a read that has been counted.
	if operation != "VERIFY" {
		p.run.requests += count
	}
	if !slices.Contains(ycsbSuccesses, status) {
		p.run.errors += count
	}
	if !p.kept {
		p.keep(p.run, out)
		p.kept = true
	}
}

func (p *ycsb) latency(operation, measure string, value float64) {
	m := ycsbLatency.FindStringSubmatch(measure)
	// An operation that never succeeded has a minimum of 2⁶³-1, and zero for the rest.
	if m == nil || value <= 0 || value > 1e18 {
		return
	}
	statistic := strings.Replace(strings.ToLower(m[1]+m[2]), "average", "mean", 1)
	prefix := strings.ToLower(strings.ReplaceAll(operation, "-", "_"))
	name := latencyStatistic(statistic)
	if name != "" {
		p.run.add(prefix+"_"+name, value, m[3])
	}
}
