package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/perf/benchfmt"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var goTestTool = &tool{
	name:      "go-test",
	aliases:   []string{"go", "gotest"},
	detect:    func(line string) bool { return strings.HasPrefix(line, "goos: ") || goResult(line) },
	newParser: func() parser { return &goTest{} },
}

func goResult(line string) bool {
	return strings.HasPrefix(line, "Benchmark") && strings.Contains(line, " ns/op")
}

var (
	goFailure = startsWith("--- FAIL", "FAIL\t", "FAIL ", "panic: ", "fatal error: ", "signal: ")
	// goName is printed before the benchmark runs, so what that prints comes between it and goFigures.
	goName    = regexp.MustCompile(`^(Benchmark(?:[^a-z\s]\S*)?) *(?:\t|$)`)
	goFigures = regexp.MustCompile(`\d+\s+[\d.]+ ns/op.*`)
	goProcs   = regexp.MustCompile(`-\d+$`)
)

type goTest struct {
	reader benchfmt.Reader
	// name is that of the benchmark whose figures are still to come.
	name string
	// pkg is the package whose benchmarks are being printed.
	pkg string
}

func (p *goTest) line(line string, out *output) {
	switch {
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

// result reports the metrics in a line, and returns whether the line is a whole result.
func (p *goTest) result(line string, out *output) bool {
	p.reader.Reset(strings.NewReader(line), "")
	if !p.reader.Scan() {
		return false
	}
	result, ok := p.reader.Result().(*benchfmt.Result)
	if ok {
		p.name = ""
		reportGoResult(result, p.pkg, out)
	}
	return ok
}

func (*goTest) end(out *output) {
	metrics := slices.Concat(out.headlines, out.others)
	if len(metrics) > 0 {
		removeProcs(metrics)
		removeNeedlessPackages(metrics)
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
		switch v.Unit {
		case "sec/op":
			out.headline("time", cmp.Or(v.OrigValue, v.Value), cmp.Or(v.OrigUnit, v.Unit), labels...)
		case "B/s":
			out.add("throughput", v.Value, bytesPerSecond, labels...)
		case "B/op":
			out.put(&out.others, exactIfWhole(newMetric("allocated", v.Value, byteCount)), labels)
		default:
			out.put(&out.others, goCustomMetric(v), labels)
		}
	}
}

// goCustomMetric converts what a benchmark passed to ReportMetric. Its unit is also its name.
func goCustomMetric(v benchfmt.Value) v1alpha1.Metric {
	metric := v1alpha1.Metric{Name: v.Unit, Value: v.Value, Better: v1alpha1.Lower}
	switch {
	case strings.HasSuffix(v.Unit, "/s"), strings.HasSuffix(v.Unit, "/sec"):
		metric.Unit = perSecond
		metric.Better = v1alpha1.Higher
	case v.Unit == "sec", strings.HasSuffix(v.Unit, "-sec"), strings.HasPrefix(v.Unit, "sec/"):
		metric.Unit = seconds
	case v.Unit == "allocs/op":
		return exactIfWhole(metric)
	}
	return metric
}
