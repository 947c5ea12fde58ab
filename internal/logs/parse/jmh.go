package parse

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var jmhTool = &tool{
	name:       "jmh",
	detect:     isJMH,
	newParser:  func() parser { return &jmh{} },
	detectJSON: func(text []byte) bool { return hasKey(text, "primaryMetric") && hasKey(text, "benchmark") },
}

var (
	jmhBanner  = startsWith("# JMH version: ", "# JMH 1.", "# Benchmark mode: ")
	jmhFailure = contains("<failure>", "<failure: ", "<host VM has been interrupted",
		"<forked VM failed", "<failed to invoke the VM", "<binary link had failed")
	jmhHeader    = regexp.MustCompile(`^Benchmark +(?:\(\S+\) +)*Mode +(?:Cnt|Samples) +Score +Error +Units$`)
	jmhParameter = regexp.MustCompile(`\((\S+)\)`)
	jmhRow       = regexp.MustCompile(`^(\S+)(.*) (thrpt|avgt|sample|ss) +(.*)`)
	// jmhFigures allows for what other encodings make of ± and ≈.
	jmhFigures = regexp.MustCompile(`^(?:\d+ +)?(-?\d+[.,]\d+|NaN|[^\d\s]+ (?:0|10\S+))(?: +[^\d\s]\S* *\S+)? +(\S.*)$`)
	jmhUnit    = regexp.MustCompile(`^(?:ops/(?:[num]?s|min|hr|day)|(?:[num]?s|min|hr|day)/op)$`)
	// jmhPercentile is such as p0.99. Before JMH 1.37 the method's name comes first.
	jmhPercentile = regexp.MustCompile(`(?:^|[^\w.])(p[01]\.\d+)$`)
)

// jmhScales has the units that are JMH's own.
var jmhScales = map[string]scale{
	"ops/hr": {base: perSecond, factor: 1.0 / 3600}, "ops/day": {base: perSecond, factor: 1.0 / 86400},
	"hr/op": {base: seconds, factor: 3600}, "day/op": {base: seconds, factor: 86400},
}

// sbtPrefix is before each line if sbt runs JMH.
const sbtPrefix = "[info] "

func isJMH(line string) bool {
	line = strings.TrimPrefix(line, sbtPrefix)
	return jmhBanner(line) || isJMHHeader(line)
}

func isJMHHeader(line string) bool {
	return strings.HasPrefix(line, "Benchmark ") && strings.HasSuffix(line, " Units") && jmhHeader.MatchString(line)
}

type jmh struct {
	// header is that of the closing table, once it has begun.
	header string
}

func (p *jmh) line(line string, out *output) {
	line = strings.TrimPrefix(line, sbtPrefix)
	switch {
	case jmhFailure(line):
		out.runFailed("a benchmark threw an exception or its JVM died: " + line)
	case jmhBanner(line):
		p.header = ""
		out.running = true
	case isJMHHeader(line):
		p.header = line
	case p.header != "":
		p.row(line, out)
	}
}

func (p *jmh) row(line string, out *output) {
	row := jmhRow.FindStringSubmatch(line)
	if row == nil {
		return
	}
	name, secondary, _ := strings.Cut(row[1], ":")
	figures := jmhFigures.FindStringSubmatch(row[4])
	if secondary == "" && (figures == nil || !jmhUnit.MatchString(figures[2])) {
		out.fail(rowCutOff)
	}
	if figures == nil {
		return
	}
	out.format = textFormat
	out.complete()
	// JMH separates no thousands.
	score := strings.Replace(figures[1], ",", ".", 1)
	if secondary != "" && strings.HasSuffix(score, " 0") {
		score = "0"
	}
	labels := append(jmhLabels(name, row[3]), p.parameters(line, row[2])...)
	switch {
	case secondary != "":
		reportJMHSecondary(secondary, score, figures[2], labels, out)
	case strings.Contains(score, " "):
		out.fail("the score of " + name + " is too small for its unit to show: choose another with -tu")
	default:
		out.addHeadline(jmhMetric("score", score, figures[2]), labels...)
	}
}

// parameters returns a row's parameters as labels. A value may have spaces, and ends where its heading does.
func (p *jmh) parameters(line, values string) []string {
	headings := jmhParameter.FindAllStringSubmatchIndex(p.header, -1)
	cells := strings.Fields(values)
	if len(cells) != len(headings) {
		cells = nil
		row := []rune(line)
		start := len([]rune(firstField(line)))
		for _, heading := range headings {
			end := min(len(row), max(start, heading[1]))
			cells = append(cells, strings.TrimSpace(string(row[start:end])))
			start = end
		}
	}
	var labels []string
	for i, heading := range headings {
		if cells[i] != "N/A" {
			labels = append(labels, parameterLabel(p.header[heading[2]:heading[3]]), cells[i])
		}
	}
	return labels
}

// jmhLabels names a benchmark CLASS.METHOD, because the table shortens packages by what else is in it.
func jmhLabels(name, mode string) []string {
	parts := strings.Split(name, ".")
	class := max(0, len(parts)-2)
	pkg := strings.Join(parts[:class], ".")
	return []string{memberLabel, strings.Join(parts[class:], "."), "pkg", pkg, "mode", mode}
}

func jmhMetric(name, score, unit string) v1alpha1.Metric {
	// The GC profiler divides by 1024 twice.
	if unit == "MB/sec" && strings.HasPrefix(name, "gc.") {
		unit = "MiB/s"
	}
	metric := ReadMetric(name, score, unit)
	if s, ok := jmhScales[unit]; ok {
		return s.apply(metric)
	}
	return inAnyUnit(metric)
}

// reportJMHSecondary reports a profiler's result, a counter, a percentile or a method of a group.
func reportJMHSecondary(name, score, unit string, labels []string, out *output) {
	name = strings.TrimLeft(name, "·?Â\ufffd")
	if jmhPercentile.MatchString(name) {
		method := labels[1][strings.LastIndex(labels[1], ".")+1:]
		name = strings.TrimLeft(strings.TrimPrefix(name, method), "·?Â\ufffd:")
	}
	metric := jmhMetric(name, score, unit)
	if !finite(metric.Value) || name == "" {
		return
	}
	metric.Better = directionOf(name, metric.Unit)
	out.addOther(metric, labels...)
}

func (*jmh) document(text []byte, out *output) error {
	type result struct {
		// Score is a number, or "NaN".
		Score     json.RawMessage
		ScoreUnit string
	}
	var doc []struct {
		Benchmark, Mode  string
		Threads          json.Number
		Params           map[string]string
		PrimaryMetric    result
		SecondaryMetrics map[string]result
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	out.format = jsonFormat
	out.complete()
	for _, b := range doc {
		labels := append(jmhLabels(b.Benchmark, b.Mode), "jmh_threads", b.Threads.String())
		for name, value := range b.Params {
			labels = append(labels, parameterLabel(name), value)
		}
		out.addHeadline(jmhMetric("score", string(b.PrimaryMetric.Score), b.PrimaryMetric.ScoreUnit), labels...)
		for _, name := range slices.Sorted(maps.Keys(b.SecondaryMetrics)) {
			secondary := b.SecondaryMetrics[name]
			reportJMHSecondary(name, string(secondary.Score), secondary.ScoreUnit, labels, out)
		}
	}
	return nil
}

func (*jmh) end(out *output) {
	out.dropCopies(memberLabel)
	out.dropNeedlessLabels("pkg", "jmh_threads")
	out.chooseHeadline()
}
