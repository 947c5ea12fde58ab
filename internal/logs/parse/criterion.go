package parse

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var criterionTool = &tool{
	name: "criterion",
	detect: func(line string) bool {
		return isCriterionStart(line) || strings.Contains(line, "time:   [") && criterionTime.MatchString(line)
	},
	lookBack:  []func(string) bool{isCargoTarget},
	newParser: func() parser { return &criterion{} },
}

// criterionInterval has an estimate between its bounds. That of a change is in percent and does not match.
const criterionInterval = ` +\[ *[\d.]+ +\S+ +([\d.]+) +(\S+) +[\d.]+ +[^\s\]]+\]`

var (
	criterionTime       = regexp.MustCompile(`^(.*?) *time:` + criterionInterval)
	criterionThroughput = regexp.MustCompile(`^thrpt:` + criterionInterval)
	criterionMessage    = startsWith("Benchmarking ", "Warning: Unable to complete ", "Gnuplot not found")
)

func isCriterionStart(line string) bool {
	return strings.HasPrefix(line, "Benchmarking ") && strings.Contains(line, ": Warming up for ")
}

type criterion struct {
	target string
	// previous is the latest line from stdout.
	previous string
	labels   []string
	// unfinished counts benchmarks, because progress is on stderr and may overtake the results.
	unfinished int
}

func (p *criterion) line(line string, out *output) {
	switch {
	case rustFailed(line):
		out.runFailed(line)
	case isCargoTarget(line):
		p.target = cargoTarget.FindStringSubmatch(line)[1]
	case isCriterionStart(line):
		p.unfinished++
	case !criterionMessage(line):
		p.result(line, out)
		p.previous = line
	}
}

func (p *criterion) result(line string, out *output) {
	if m := criterionTime.FindStringSubmatch(line); m != nil {
		// A long name has a line of its own.
		above := out.lineAbove
		if criterionMessage(above) {
			above = p.previous
		}
		p.labels = []string{memberLabel, cmp.Or(m[1], above), "target", p.target}
		out.addHeadline(rustCost(m[2], m[3]), p.labels...)
		p.unfinished--
	} else if m := criterionThroughput.FindStringSubmatch(line); m != nil && strings.HasSuffix(m[2], "/s") {
		out.addOther(inAnyUnit(ReadMetric("throughput", m[1], m[2])), p.labels...)
	}
}

func (p *criterion) end(out *output) {
	out.running = p.unfinished > 0
	out.dropNeedlessLabels("target")
}

// rustCost is what an iteration took. A custom measurement has another unit than time, such as cycles.
func rustCost(text, unit string) v1alpha1.Metric {
	metric := ReadMetric("time", text, unit)
	metric.Better = v1alpha1.Lower
	return metric
}
