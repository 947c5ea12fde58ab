package parse_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// sample is a file testdata/TOOL_CASE.txt: a comment, what is wanted, "---" and
// the log. Wanted is "error: TEXT", or lines of "METRIC = VALUE UNIT BETTER",
// the headline first.
type sample struct {
	name, tool, log, failure string
	want                     []string
}

func samples(tb testing.TB) []sample {
	tb.Helper()
	files, _ := filepath.Glob("testdata/*.txt")
	var all []sample
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		head, log, _ := strings.Cut(string(text), "\n---\n")
		s := sample{name: filepath.Base(file), log: log, want: strings.Split(head, "\n")[1:]}
		s.tool, _, _ = strings.Cut(s.name, "_")
		if failure, ok := strings.CutPrefix(s.want[0], "error: "); ok {
			s.failure = failure
		}
		all = append(all, s)
	}
	return all
}

func (s sample) check(t *testing.T, log string, options parse.Options) {
	t.Helper()
	tool, metrics, err := parseText(log, options)
	if s.failure != "" {
		if err == nil || !strings.Contains(err.Error(), s.failure) || metrics != nil {
			t.Errorf("got %v and error %v, want an error with %q", metrics, err, s.failure)
		}
		return
	}
	if err != nil || tool != s.tool {
		t.Fatalf("got tool %q and error %v", tool, err)
	}
	for n, line := range s.want {
		id, rest, _ := strings.Cut(line, " = ")
		var want v1alpha1.Metric
		if _, err := fmt.Sscan(rest, &want.Value, &want.Unit, &want.Better); err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(metrics, func(m v1alpha1.Metric) bool {
			sameValue := math.Abs(m.Value-want.Value) <= 1e-9*want.Value
			return metricID(m) == id && sameValue && m.Unit == strings.Trim(want.Unit, "-") && m.Better == want.Better
		})
		if i < 0 || n == 0 && i != 0 {
			t.Errorf("want %s (number %d) in %v", line, n, metrics)
		}
	}
}

// metricID is how a sample names a metric: NAME, or NAME{KEY=VALUE,…}.
func metricID(m v1alpha1.Metric) string {
	if len(m.Labels) == 0 {
		return m.Name
	}
	return m.Name + "{" + labels.Set(m.Labels).String() + "}"
}

func parseText(log string, options parse.Options) (tool string, metrics []v1alpha1.Metric, err error) {
	return parse.Log(strings.NewReader(log), options)
}

func prefixed(prefix string) func(string) string {
	return func(log string) string { return regexp.MustCompile(`(?m)^`).ReplaceAllLiteralString(log, prefix) }
}

func TestSamples(t *testing.T) {
	decorations := map[string]func(string) string{
		"plain":    func(log string) string { return log },
		"crlf":     func(log string) string { return "\ufeff" + strings.ReplaceAll(log, "\n", "\r\n") },
		"kubectl":  prefixed("[pod/a-1/main] 2026-01-05T10:00:00.123456789Z "),
		"cri":      prefixed("2026-01-05T10:00:00.1+01:00 stdout F "),
		"mpirun":   prefixed("[1,0]<stdout>:"),
		"colour":   prefixed("\x1b[1;32m\x1b[0m"),
		"progress": prefixed("  12% done\r"),
		"chatter":  func(log string) string { return "+ ./run.sh\n{'step': 1}\n{\"level\":\"info\"}\n" + log + "\nbye\n" },
	}
	covered := map[string]bool{}
	for _, s := range samples(t) {
		covered[s.tool] = true
		t.Run(s.name+"/named", func(t *testing.T) {
			if !strings.Contains(s.want[len(s.want)-1], "{tool=") {
				s.check(t, s.log, parse.Options{Parser: strings.ToUpper(s.tool)})
			}
		})
		for name, decorate := range decorations {
			t.Run(s.name+"/"+name, func(t *testing.T) { s.check(t, decorate(s.log), parse.Options{}) })
		}
	}
	for _, name := range parse.Names() {
		if !covered[name] {
			t.Errorf("%s has no sample", name)
		}
	}
}

// A log that ends early may lack metrics, but its headline is never another number.
func TestCutOffLogsGiveNoOtherNumber(t *testing.T) {
	// Nothing marks the end of these tools' tables.
	openEnded := []string{"codait", "gloo", "osu"}
	// These print a whole result, and then a better one.
	refined := []string{"hyperfine_json.txt", "fio_status-interval.txt", "hyperfine_exports.txt",
		"jmh_text-and-json.txt", "google-benchmark_aggregates-only.txt"}
	// Nothing marks the end of this one's only line.
	refined = append(refined, "go-test_other-program.txt")
	for _, s := range samples(t) {
		if s.failure != "" || slices.Contains(openEnded, s.tool) || slices.Contains(refined, s.name) {
			continue
		}
		_, whole, _ := parseText(s.log, parse.Options{})
		for end := 0; end < len(s.log); end += 1 + len(s.log)/500 {
			_, got, err := parseText(s.log[:end], parse.Options{Parser: s.tool})
			if err == nil && got[0].Value != whole[0].Value {
				t.Errorf("%s cut after %q gives %v", s.name, s.log[max(0, end-40):end], got[0])
				break
			}
		}
	}
}

func TestSeveralRuns(t *testing.T) {
	run := "Running the test with following options:\nevents per second: %d\nThreads fairness:\n"
	_, got, err := parseText(fmt.Sprintf(run+run, 10, 20), parse.Options{})
	if err != nil || len(got) != 2 || got[1].Value != 20 || got[1].Labels["run"] != "2" {
		t.Errorf("two runs gave %v, %v", got, err)
	}
	_, got, err = parseText(fmt.Sprintf("Running the test with following options:\n"+run, 10), parse.Options{})
	if err == nil || !strings.Contains(err.Error(), "line 2: a run was cut off") {
		t.Errorf("a restarted run gave %v, %v", got, err)
	}
}

func TestNoTool(t *testing.T) {
	for parser, log := range map[string]string{
		"":        "fio-3.33\nreal estate 12\npgbench (PostgreSQL) 15.1\n",
		"none":    "real 1.0\n",
		"default": "real 1.0\n",
	} {
		if _, got, err := parseText(log, parse.Options{Parser: parser}); !errors.Is(err, parse.ErrNoTool) {
			t.Errorf("parser %q gave %v, %v", parser, got, err)
		}
	}
	if _, _, err := parseText("", parse.Options{Parser: "fio"}); err == nil || errors.Is(err, parse.ErrNoTool) {
		t.Errorf("a named parser that finds nothing gave %v", err)
	}
	broken := io.MultiReader(strings.NewReader("real 1.0\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, _, err := parse.Log(broken, parse.Options{}); !errors.Is(err, parse.ErrRead) {
		t.Errorf("a broken stream gave %v", err)
	}
}

func TestCustomMetrics(t *testing.T) {
	log := "took 9 ms\ntook 250 ms\nsum 1,234,567 odd 1,234\n" +
		`result: {"io": {"rate": 2, "note": "}"}, "all": [1, 2]}` +
		"\n{\n \"score\": \"7.5\",\nwarning: between lines\n \"x\": 1\n}\nreal 3.0\n"
	tool, got, err := parseText(log, parse.Options{Custom: []v1alpha1.CustomMetric{
		{Name: "latency", Regex: `took (\d+)`, Unit: "ms"},
		{Name: "sum", Regex: `sum (\S+)`, Unit: "widgets", Better: v1alpha1.Lower},
		{Name: "rate", JSONPath: "{.io.rate}", Unit: "MiB/s"},
		{Name: "score", JSONPath: "$..score"},
	}})
	if diff := cmp.Diff([]v1alpha1.Metric{
		{Name: "latency", Value: 0.25, Unit: "s", Better: v1alpha1.Lower, Resolution: new(0.001)},
		{Name: "sum", Value: 1234567, Unit: "widgets", Better: v1alpha1.Lower, Resolution: new(1.0)},
		{Name: "rate", Value: 2 << 20, Unit: "bytes/s", Better: v1alpha1.Higher, Resolution: new(float64(1 << 20))},
		{Name: "score", Value: 7.5, Better: v1alpha1.Higher, Resolution: new(0.1)},
		{Name: "time", Value: 3, Unit: "s", Better: v1alpha1.Lower, Resolution: new(1.0)},
	}, got); diff != "" || err != nil || tool != "time" {
		t.Errorf("tool %q, error %v\n%s", tool, err, diff)
	}
	for want, metric := range map[string]v1alpha1.CustomMetric{
		"nothing in the log matches": {JSONPath: ".missing"},
		"finds 2 values":             {JSONPath: "all[*]"},
		`only "234" of "1,234"`:      {Regex: `odd.*?(\d+)$`},
		"no union":                   {JSONPath: ".all[0,0][0,0]"},
		"no range":                   {JSONPath: "{range .all[*]}"},
		"needs a group":              {Regex: `took \d+`},
		"missing closing )":          {Regex: `(`},
		"jsonPath: ":                 {JSONPath: "{.a["},
		"either regex or jsonPath":   {},
	} {
		metric.Name = "m"
		_, _, err := parseText(log, parse.Options{Custom: []v1alpha1.CustomMetric{metric}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", metric, err, want)
		}
	}
}

func TestOnlyAHeadlineRateMustNotBeZero(t *testing.T) {
	zero := v1alpha1.CustomMetric{Name: "zero", Regex: `none (\d)`, Unit: "ops/s"}
	cost, count := zero, zero
	cost.Better = v1alpha1.Lower
	count.Unit = ""
	rate := v1alpha1.CustomMetric{Name: "rate", Regex: `some (\d)`, Unit: "ops/s"}
	for name, tc := range map[string]struct {
		custom  []v1alpha1.CustomMetric
		refused bool
	}{
		"headline":        {custom: []v1alpha1.CustomMetric{zero}, refused: true},
		"second":          {custom: []v1alpha1.CustomMetric{rate, zero}},
		"lower is better": {custom: []v1alpha1.CustomMetric{cost}},
		"not a rate":      {custom: []v1alpha1.CustomMetric{count}},
	} {
		if _, got, err := parseText("some 5 none 0\n", parse.Options{Custom: tc.custom}); (err != nil) != tc.refused {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestValidateKnowsCPEKeys(t *testing.T) {
	const keys = "codait coremark default fio fmtrain fmwork gloo gromacs iperf3 linpack megatron mlperf osu " +
		"stress sysbench time tpcc"
	for key := range strings.FieldsSeq(keys) {
		if err := (parse.Options{Parser: key}).Validate(); err != nil {
			t.Error(err)
		}
	}
	if err := (parse.Options{Parser: "sysbnch"}).Validate(); err == nil || !strings.Contains(err.Error(), "sysbench") {
		t.Errorf("a misspelt parser gave %v", err)
	}
}

func FuzzLog(f *testing.F) {
	names := append(parse.Names(), "")
	for _, s := range samples(f) {
		f.Add(s.log, uint8(slices.Index(names, s.tool)))
		f.Add(s.log, uint8(len(names)-1))
	}
	f.Fuzz(func(t *testing.T, log string, parser uint8) {
		_, metrics, err := parseText(log, parse.Options{Parser: names[int(parser)%len(names)]})
		if (err == nil) != (len(metrics) > 0) {
			t.Errorf("got %v with error %v", metrics, err)
		}
		for _, m := range metrics {
			if m.Name == "" || math.IsNaN(m.Value) || math.IsInf(m.Value, 0) || m.Better == "" {
				t.Errorf("malformed metric %+v", m)
			}
		}
	})
}

func FuzzCustomMetric(f *testing.F) {
	f.Add(`{"a": [1, {"b": 2}]}`, ".a[1].b", "")
	f.Add("rate 5", "", `rate (\d)`)
	f.Fuzz(func(t *testing.T, log, path, regex string) {
		custom := []v1alpha1.CustomMetric{{Name: "m", JSONPath: path, Regex: regex}}
		_, metrics, err := parseText(log, parse.Options{Parser: parse.None, Custom: custom})
		if err == nil && (len(metrics) != 1 || math.IsNaN(metrics[0].Value)) {
			t.Errorf("got %v", metrics)
		}
	})
}

// heapWatcher notes the most memory that the heap has held between reads.
type heapWatcher struct{ peak *uint64 }

func (w heapWatcher) Read([]byte) (int, error) {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	*w.peak = max(*w.peak, m.HeapSys-m.HeapReleased)
	return 0, io.EOF
}

// BenchmarkGibibyteLog fails if 1 GiB of log takes 100 MiB of memory.
func BenchmarkGibibyteLog(b *testing.B) {
	for name, filler := range map[string]string{
		"intervals":     "2026-01-05T10:00:00.123456789Z [ 1s ] thds: 8 eps: 1116.42 lat (ms,95%): 1.10\n",
		"one-line":      "no end in sight ",
		"unclosed-json": `{"key": [` + strings.Repeat("1234567890, ", 100) + "\n",
	} {
		b.Run(name, func(b *testing.B) {
			chunk := strings.Repeat(filler, 1<<20/len(filler)+1)
			b.SetBytes(1024 * int64(len(chunk)))
			debug.FreeOSMemory()
			var peak uint64
			for b.Loop() {
				parts := []io.Reader{strings.NewReader("Threads started!\n")}
				for range 1024 {
					parts = append(parts, strings.NewReader(chunk), heapWatcher{peak: &peak})
				}
				parts = append(parts, strings.NewReader("\nevents per second: 42\nThreads fairness:\n"))
				if _, got, err := parse.Log(io.MultiReader(parts...), parse.Options{}); err != nil || got[0].Value != 42 {
					b.Fatal(got, err)
				}
			}
			b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
			if peak >= 100<<20 {
				b.Errorf("the heap held %d MiB", peak>>20)
			}
		})
	}
}
