package parse

import (
	"regexp"
	"strings"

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
	// goProcs is left out of the label, so that nodes of different sizes share one.
	goProcs = regexp.MustCompile(`-\d+$`)
)

type goTest struct {
	streaming
	reader benchfmt.Reader
}

func (p *goTest) line(line string, out *output) {
	switch {
	case goFailure(line), line == "FAIL":
		out.failed(line)
	case strings.HasPrefix(line, "goos: "):
		out.running = true
	case line == "PASS", strings.HasPrefix(line, "ok "):
		out.complete()
	case strings.HasPrefix(line, "Benchmark"):
		p.reader.Reset(strings.NewReader(line), "")
		if p.reader.Scan() {
			if result, ok := p.reader.Result().(*benchfmt.Result); ok {
				reportGoResult(result, out)
			}
		}
	}
}

func reportGoResult(result *benchfmt.Result, out *output) {
	labels := []string{"benchmark", goProcs.ReplaceAllString(result.Name.String(), "")}
	for _, v := range result.Values {
		switch v.Unit {
		case "sec/op":
			out.headline("time", v.Value, seconds, labels...)
		case "B/s":
			out.add("throughput", v.Value, bytesPerSecond, labels...)
		case "B/op":
			out.add("allocated", v.Value, byteCount, labels...)
		default:
			metric := v1alpha1.Metric{Name: v.Unit, Value: v.Value, Better: v1alpha1.Lower}
			if strings.HasSuffix(v.Unit, "/s") || strings.HasSuffix(v.Unit, "/sec") {
				metric.Unit, metric.Better = perSecond, v1alpha1.Higher
			} else if v.Unit == "sec" || strings.HasSuffix(v.Unit, "-sec") || strings.HasPrefix(v.Unit, "sec/") {
				metric.Unit = seconds
			}
			out.put(&out.others, metric, labels)
		}
	}
}
