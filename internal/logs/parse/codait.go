package parse

import (
	"math"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/stat"
)

var codaitTool = &tool{
	name:      "codait",
	detect:    func(line string) bool { return strings.HasPrefix(line, "===") && codaitSection.MatchString(line) },
	newParser: func() parser { return &codait{} },
}

var codaitSection = regexp.MustCompile(`\w+_NLP_Benchmark|CodaitNlp_\w+`)

// codait reads the NLP benchmarks of IBM's CODAIT: under each heading, a CSV
// table whose first column is the result.
type codait struct {
	section, column string
	values          []float64
}

func (p *codait) line(line string, out *output) {
	cell, _, isRow := strings.Cut(line, ",")
	switch {
	case jobAborted(line):
		out.runFailed(line)
	case !isRow && codaitSection.MatchString(line):
		p.end(out)
		p.section = codaitSection.FindString(line)
		out.begin()
	case !isRow || p.section == "":
	case p.column == "":
		p.column = strings.ToLower(cell)
	case !math.IsNaN(number(cell)) && len(p.values) < maxMetrics:
		p.values = append(p.values, number(cell))
	}
}

func (p *codait) end(out *output) {
	if len(p.values) > 0 {
		add := out.add
		// cpe-operator ranks by this section.
		if strings.HasSuffix(p.section, "Microbenchmark") {
			add = out.headline
		}
		unit := ""
		// The format has no units. A column named for a time is taken for seconds.
		if contains("time", "elapsed", "duration")(p.column) {
			unit = seconds
		}
		add("mean", stat.Mean(p.values, nil), unit, "benchmark", p.section, "column", p.column)
		out.complete()
	}
	*p = codait{}
}
