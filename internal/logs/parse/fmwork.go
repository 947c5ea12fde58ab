package parse

import (
	"slices"
	"strings"
)

var fmworkTool = &tool{
	name:      "fmwork",
	detect:    fmworkHeader,
	newParser: func() parser { return &fmwork{} },
}

func fmworkHeader(line string) bool {
	return strings.HasPrefix(line, "s/iter") && strings.Contains(line, "tokens/s")
}

var fmworkRows = map[string]string{"MED": "median", "AVG": "mean", "P95": "p95"}

type fmwork struct {
	noEnd
	columns []string
}

func (p *fmwork) line(line string, out *output) {
	if fmworkHeader(line) {
		p.columns = strings.Fields(line)
		out.begin()
	}
	if jobAborted(line) {
		out.runFailed(line)
	}
	statistic, ok := fmworkRows[line[:min(3, len(line))]]
	if !ok {
		return
	}
	cells := strings.Fields(line)[1:]
	if len(cells) != len(p.columns) {
		return
	}
	cell := func(column string) (float64, bool) {
		if i := slices.Index(p.columns, column); i >= 0 {
			return number(cells[i]), true
		}
		return 0, false
	}
	if rate, ok := cell("tokens/s"); ok && statistic == "median" {
		out.headline("throughput", rate, perSecond)
		out.complete()
	}
	if rate, ok := cell("seqs/s"); ok && statistic == "median" {
		out.add("sequences", rate, perSecond)
	}
	if time, ok := cell("s/iter"); ok {
		out.add("iteration_time_"+statistic, time, seconds)
	}
	if time, ok := cell("ms/token"); ok {
		out.add("token_time_"+statistic, time, "ms")
	}
}
