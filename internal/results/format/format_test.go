package format

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestReadsCSVAsSpreadsheetsSaveIt(t *testing.T) {
	for name, text := range map[string]string{
		"plain":          "variant,block,value\na,1,1000.5\nb,1,2001\n",
		"german":         "\ufeffMessung vom Montag;;\r\n;;\r\nVARIANT;Block;Value\r\na;1;1.000,5\r\n;;\r\nb;1;2.001\r\n",
		"french":         "sep=;\nvariant;block;value\na;1;1\u202f000,5\nb;1;2\u00a0001",
		"quoted commas":  "variant,block,value\na,1,\"1000,5\"\nb,1,2001\n",
		"thousands":      "variant,block,value\na,1,\"1,000.50\"\nb,1,\"2,001\"\n",
		"tabs":           "value\tnote\tvariant\tblock\r1.0005E+03\t\ta\tmon\r2001\tx\tb\tmon\r",
		"spaces":         "variant, block, value,\n a , 1 , 1000.5,\n b , 1 , 2001,\n",
		"missing values": "variant,block,value\na,1,1000.5\nb,1,2001\na,2,N/A\nb,2,\nb,3\n",
		"joined files":   "variant,block,value\na,1,1000.5\nvariant,block,value\nb,1,2001\n",
		"no blocks":      "variant,value\na,1000.5\nb,2001\n",
	} {
		doc, err := Read(strings.NewReader(text), "x", parse.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if v := doc.Scenarios[0].Variants; len(v) != 2 || v[0].Name != "a" || *v[0].Median != 1000.5 || *v[1].Median != 2001 || v[1].Comparison.Runs != 1 {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestRefusesWhatItCouldMisread(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "variant, block and value",
		"variant,block,value\n": "no rows",
		"x\nvariant,block,value\na,1,1\n\na,2,12ms\n":    `line 5: the value "12ms" is not a number`,
		"variant,block,value\na,1,inf\n":                 "not a number",
		"variant,block,value\na,1,1,5\n":                 "line 2 has more cells",
		"variant,block,value\n,1,1\n":                    "names no variant",
		"variant,block,value\nold,1,1\nOld,2,1\n":        "look alike",
		"variant,block,value\na,1,1\nTotal,,1\n":         "line 3 has no block",
		"variant,block,value\na,1,1\na,Total,1\n":        "line 3 looks like a total",
		"variant,block,value\na,1,1\nTotal,1,1\n":        "line 3 looks like a total",
		"variant,value,value\na,1,1\n":                   "twice",
		"variant;block;value\na;1;998\nb;1;1.002\n":      "thousands separator",
		"variant;block;value\na;1;1,5\nb;1;1.5\n":        "another decimal mark",
		"variant,value,outcome\na,1,\nb,1,error\n":       `line 3: the outcome is "error"`,
		"variant,trial,value\nold,1,1\nOld,2,1\n":        "look alike",
		"variant,block,value,better\na,1,1,up\n":         "higher or lower",
		`{"version": "quietbench.dev/results/v9"}`:       "results/v9",
		`{"version": "quietbench.dev/results/v1", "runs`: "reading the JSON",
	} {
		if _, err := Read(strings.NewReader(text), "x", parse.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const formula = `=cmd|' /C calc'!A0,"<b>@team</b>" [x](y)`

func awkward() *results.Document {
	trials := resultstest.Trials(formula, "old", resultstest.Scaled(0.9, 0.001)...)
	trials[0].Status.Outcome = v1alpha1.OutcomeDisturbed
	return resultstest.Versus(trials)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	doc := awkward()
	for format, write := range map[string]func(io.Writer) error{
		"json":        func(w io.Writer) error { return json.NewEncoder(w).Encode(doc) },
		"csv":         func(w io.Writer) error { return writeCSV(w, doc, Options{}) },
		"all metrics": func(w io.Writer) error { return writeCSV(w, doc, Options{AllMetrics: true}) },
	} {
		var file bytes.Buffer
		if err := write(&file); err != nil {
			t.Fatal(err)
		}
		got, err := Read(&file, "tcp", parse.Options{})
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		if diff := cmp.Diff(doc.Comparisons(), got.Comparisons(), cmpopts.IgnoreUnexported(results.Comparison{})); diff != "" {
			t.Errorf("%s:\n%s", format, diff)
		}
		selector, _ := results.ParseSelector("latency{size=8}")
		if _, err := (results.View{Metrics: []v1alpha1.ComparedMetric{{MetricSelector: selector}}}).Apply(got); (err != nil) != (format == "csv") {
			t.Errorf("%s: choosing another metric: %v", format, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var sheet, markdown strings.Builder
	if err := errors.Join(writeCSV(&sheet, awkward(), Options{}), writeMarkdown(&markdown, awkward(), Options{})); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(sheet.String())).ReadAll()
	if cells := slices.Concat(rows...); err != nil || slices.Contains(cells, formula) || !slices.Contains(cells, "'"+formula) {
		t.Errorf("a formula is live in\n%s", &sheet)
	}
	for _, live := range []string{"<b>", "@team", "[x]", "cmd|"} {
		if strings.Contains(markdown.String(), live) {
			t.Errorf("%s is live in\n%s", live, &markdown)
		}
	}
}

func TestBenchstatReadsGoFormat(t *testing.T) {
	trials := slices.Concat(
		resultstest.Trials("build=repo/app:pr-1,n=1", "build=repo/app:pr-1,n=1", 100, 101, 102, 98, 99, 100),
		resultstest.Trials("build=repo/app:pr-2,n=1", "build=repo/app:pr-1,n=1", 110, 111, 112, 108, 109, 110))
	var file bytes.Buffer
	if err := writeGoBenchmarks(&file, results.FromTrials("tcp", trials), Options{}); err != nil {
		t.Fatal(err)
	}
	benchstat := exec.CommandContext(t.Context(), "go", "run", "golang.org/x/perf/cmd/benchstat", "-col", "/build", "-")
	benchstat.Stdin = &file
	out, err := benchstat.CombinedOutput()
	for _, want := range []string{"repo_app:pr-2", "bit/s", "Tcp/n=1", "+10.00% (p=0.002 n=6)"} {
		if !bytes.Contains(out, []byte(want)) {
			t.Errorf("benchstat does not say %q: %v\n%s", want, err, out)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("variant;block;value\na;1;1,5\nb;1;-2\na;2;0\nb;2;1e308\n")
	f.Add(`{"version":"quietbench.dev/results/v1","runs":[{"variant":"a","purpose":"Measure","outcome":"Succeeded","metrics":[{"value":1}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Read(strings.NewReader(text), "x", parse.Options{})
		if err != nil {
			return
		}
		doc.WithDefaultLimit(0.03).Gate()
		if err := errors.Join(writeTable(io.Discard, doc, Options{}), writeGoBenchmarks(io.Discard, doc, Options{}), json.NewEncoder(io.Discard).Encode(doc)); err != nil {
			t.Error(err)
		}
	})
}

func TestSeriesAreBounded(t *testing.T) {
	var trials []v1alpha1.Trial
	for i := range 250 {
		trials = append(trials, resultstest.Trials(fmt.Sprint(strings.Repeat("é", 100), i), "old", resultstest.Scaled(2, 0)...)...)
	}
	collector := prometheus.CollectorFunc(func(ch chan<- prometheus.Metric) { CollectSeries(ch, "team", resultstest.Versus(trials)) })
	// Of the headline, the baseline has two series and the others five. Each comparison has four more.
	got, want := testutil.CollectAndCount(collector), 2+199*5+1+250*4+1
	if got != want {
		t.Errorf("got %d series, want %d", got, want)
	}
	if problems, err := testutil.CollectAndLint(collector); err != nil || problems != nil {
		t.Error(problems, err)
	}
	text, err := testutil.CollectAndFormat(collector, expfmt.TypeTextPlain, "quietbench_result_median", "quietbench_result_omitted_variants")
	for _, want := range []string{`metric="throughput",namespace="team",unit="bit/s",variant="old"} 102.5`, `namespace="team"} 51`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no series has %s: %v", want, err)
		}
	}
}

func TestAValueWithACommaStaysWhole(t *testing.T) {
	var trials []v1alpha1.Trial
	for i, cpus := range []string{`"0,1"`, `"0,2"`} {
		scenario := `numa="0,1"`
		runs := resultstest.Trials("cpus="+cpus+","+scenario, `cpus="0,1",`+scenario, resultstest.Scaled(float64(1+i), 0.001)...)
		trials = append(trials, resultstest.With(runs, func(t *v1alpha1.Trial) { t.Spec.Scenario = scenario })...)
	}
	doc, err := results.FromTrials("tcp", trials).WithBaseline("cpus=0,2")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"table": `cpus="0,1" is worse than cpus="0,2" at numa="0,1"`,
		"go":    `BenchmarkTcp/cpus="0,1"/numa="0,1"-1 1 `,
	} {
		var out strings.Builder
		if err := Write(&out, name, doc, Options{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %s: %v\n%s", name, want, err, &out)
		}
	}
}
