package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var goTestTool = &tool{
	name:      "go-test",
	aliases:   []string{"go", "gotest"},
	detect:    func(line string) bool { return isGoBenchmark(line) || isGoBenchmarkEvent(line) },
	newParser: func() parser { return &goTest{better: map[string]v1alpha1.Direction{}} },
}

func isGoBenchmark(line string) bool {
	if strings.HasPrefix(line, "Benchmark") {
		return goResult.MatchString(line) || goName.MatchString(line) && strings.Contains(line, " ns/op")
	}
	return strings.HasPrefix(line, "goos: ") || strings.HasPrefix(line, "Unit ") && goUnit.MatchString(line)
}

var (
	goFailure = startsWith("--- FAIL", "FAIL\t", "FAIL ", "panic: ", "fatal error: ", "signal: ")
	// goName is printed before the benchmark runs, so what that prints comes between it and goFigures.
	goName    = regexp.MustCompile(`^(Benchmark(?:[^a-z\s]\S*)?) *(?:\t|$)`)
	goFigures = regexp.MustCompile(`\d+\s+[\d.]+ ns/op.*`)
	goResult  = regexp.MustCompile(`^Benchmark(?:[^a-z\s]\S*(?:\s+\d+(?:\s+-?[\d.][\d.e+-]*\s+[^\d\s]\S*)+$)|` +
		`\S*\s+\d+\s.*\d ns/op)`)
	goUnit   = regexp.MustCompile(`^Unit (\S+) +(?:better|assume)=`)
	goBetter = regexp.MustCompile(` better=(higher|lower)\b`)
	goProcs  = regexp.MustCompile(`-\d+$`)
)

// goMetricNames are the names of the metrics that are not named after their unit.
var goMetricNames = map[string]string{"sec/op": "time", "B/s": "throughput", "B/op": "allocated"}

type goTest struct {
	reader benchfmt.Reader
	// name is that of the benchmark whose figures are still to come.
	name string
	// pkg is the package whose benchmarks are being printed.
	pkg string
	// better has the directions that Unit lines declare, by the metric's name.
	better map[string]v1alpha1.Direction
	events goEvents
}

func (p *goTest) line(line string, out *output) {
	if !isGoEvent(line) {
		p.text(line, out)
		return
	}
	for _, text := range p.events.lines(line) {
		p.text(text, out)
	}
}

func (p *goTest) text(line string, out *output) {
	switch {
	case strings.HasPrefix(line, "Unit "):
		p.declareUnit(line)
	case goFailure(line), line == "FAIL":
		out.runFailed(line)
	case strings.HasPrefix(line, "goos: "):
		out.running = true
	case strings.HasPrefix(line, "pkg: "):
		p.pkg = strings.TrimPrefix(line, "pkg: ")
	case line == "PASS", strings.HasPrefix(line, "ok "):
		out.complete()
	default:
		if strings.HasPrefix(line, "Benchmark") && p.result(line, out) {
			return
		}
		if m := goName.FindStringSubmatch(line); m != nil {
			p.name = m[1]
		}
		if p.name != "" && strings.Contains(line, " ns/op") {
			p.result(p.name+" "+goFigures.FindString(line), out)
		}
	}
}

func (p *goTest) declareUnit(line string) {
	unit := goUnit.FindStringSubmatch(line)
	better := goBetter.FindStringSubmatch(line)
	if unit == nil || better == nil || len(p.better) >= maxMetrics {
		return
	}
	_, tidied := benchunit.Tidy(1, unit[1])
	p.better[shorten(cmp.Or(goMetricNames[tidied], tidied))] = v1alpha1.Direction(shorten(better[1]))
}

// result reports the metrics in a line, and returns whether the line is a whole result.
func (p *goTest) result(line string, out *output) bool {
	p.reader.Reset(strings.NewReader(line), "")
	if !p.reader.Scan() {
		return false
	}
	result, ok := p.reader.Result().(*benchfmt.Result)
	if !ok {
		return false
	}
	// go test aligns its columns. Other programs that write this format print no PASS at the end.
	if p.name == "" && !strings.Contains(line, "\t") && !strings.Contains(line, "  ") {
		out.complete()
	}
	p.name = ""
	reportGoResult(result, p.pkg, out)
	return true
}

func (p *goTest) end(out *output) {
	metrics := slices.Concat(out.headlines, out.others)
	if len(metrics) == 0 {
		return
	}
	removeProcs(metrics)
	removeNeedlessPackages(metrics)
	for _, list := range [][]v1alpha1.Metric{out.headlines, out.others} {
		for i, m := range list {
			list[i].Better = cmp.Or(p.better[m.Name], m.Better)
		}
	}
	if !out.chooseHeadline() {
		unit := out.others[0].Name
		out.fail("nothing says whether more " + unit + ` is better: add the line "Unit ` + unit +
			` better=higher", or better=lower`)
	}
}

// removeNeedlessPackages leaves the label pkg only on benchmarks whose name several packages have.
func removeNeedlessPackages(metrics []v1alpha1.Metric) {
	packages := lo.GroupByMap(metrics, func(m v1alpha1.Metric) (string, string) {
		return m.Labels["benchmark"], m.Labels["pkg"]
	})
	for _, m := range metrics {
		if len(lo.Uniq(packages[m.Labels["benchmark"]])) == 1 {
			delete(m.Labels, "pkg")
		}
	}
}

// removeProcs takes the number of CPUs off the names, so that nodes of different sizes
// share them. Only an ending that all have can be that: Go adds none for one CPU.
func removeProcs(metrics []v1alpha1.Metric) {
	procs := goProcs.FindString(metrics[0].Labels["benchmark"])
	lacksSuffix := func(m v1alpha1.Metric) bool { return !strings.HasSuffix(m.Labels["benchmark"], procs) }
	if procs == "" || slices.ContainsFunc(metrics, lacksSuffix) {
		return
	}
	for _, m := range metrics {
		m.Labels["benchmark"] = strings.TrimSuffix(m.Labels["benchmark"], procs)
	}
}

func reportGoResult(result *benchfmt.Result, pkg string, out *output) {
	labels := []string{"benchmark", result.Name.String(), "pkg", pkg}
	for _, v := range result.Values {
		name := goMetricNames[v.Unit]
		switch v.Unit {
		case "sec/op":
			out.headline(name, cmp.Or(v.OrigValue, v.Value), cmp.Or(v.OrigUnit, v.Unit), labels...)
		case "B/s":
			out.add(name, v.Value, bytesPerSecond, labels...)
		case "B/op":
			out.put(&out.others, exactIfWhole(newMetric(name, v.Value, byteCount)), labels)
		default:
			out.put(&out.others, goCustomMetric(v), labels)
		}
	}
}

var goPer = strings.NewReplacer("-per-", "/", "_per_", "/")

// goUnitOf drops the words that say what was measured, as in p99-ms or build-sec/op.
func goUnitOf(name string) string {
	name = goPer.Replace(name)
	amount, _, _ := strings.Cut(name, "/")
	unit := name[strings.LastIndexAny(amount, "-_")+1:]
	thing, isTimeForEach := strings.CutPrefix(unit, "sec/")
	switch {
	case isTimeForEach && !isPeriod(thing):
		return seconds
	case unit == "min", unit == "h":
		// These are more likely a minimum or a height.
		return ""
	}
	return unit
}

// goCustomMetric converts what a benchmark passed to ReportMetric. Its unit is also its name.
// It has no direction if the unit shows none.
func goCustomMetric(v benchfmt.Value) v1alpha1.Metric {
	metric := inAnyUnit(newMetric(v.Unit, v.Value, goUnitOf(v.Unit)))
	metric.Better = directionOf(v.Unit, metric.Unit)
	if !IsKnownUnit(metric.Unit) {
		metric.Unit = ""
	}
	if v.Unit == "allocs/op" {
		return exactIfWhole(metric)
	}
	return metric
}
