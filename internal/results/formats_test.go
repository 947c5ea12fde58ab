package results_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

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
		doc, err := results.Read(strings.NewReader(text), "x")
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
		if _, err := results.Read(strings.NewReader(text), "x"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const formula = `=cmd|' /C calc'!A0,"<b>@team</b>" [x](y)`

func awkward() *results.Document {
	trials := resultstest.Trials(formula, "old", scaled(0.9, 0.001)...)
	trials[0].Status.Outcome = v1alpha1.OutcomeDisturbed
	return versus(trials)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	doc := awkward()
	for format, write := range map[string]func(io.Writer) error{
		"json":        func(w io.Writer) error { return json.NewEncoder(w).Encode(doc) },
		"csv":         func(w io.Writer) error { return doc.WriteCSV(w, false) },
		"all metrics": func(w io.Writer) error { return doc.WriteCSV(w, true) },
	} {
		var file bytes.Buffer
		if err := write(&file); err != nil {
			t.Fatal(err)
		}
		got, err := results.Read(&file, "tcp")
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		if diff := cmp.Diff(doc.Comparisons(), got.Comparisons(), cmpopts.IgnoreUnexported(results.Comparison{})); diff != "" {
			t.Errorf("%s:\n%s", format, diff)
		}
		selector, _ := results.ParseSelector("latency{size=8}")
		if _, err := got.WithMetric(selector); (err != nil) != (format == "csv") {
			t.Errorf("%s: choosing another metric: %v", format, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var sheet, markdown strings.Builder
	if err := errors.Join(awkward().WriteCSV(&sheet, false), awkward().WriteMarkdown(&markdown)); err != nil {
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
	if err := results.FromTrials("tcp", trials).WriteGoBenchmarks(&file); err != nil {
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
		doc, err := results.Read(strings.NewReader(text), "x")
		if err != nil {
			return
		}
		doc.Gate(0.03)
		if err := errors.Join(doc.WriteTable(io.Discard), doc.WriteGoBenchmarks(io.Discard), json.NewEncoder(io.Discard).Encode(doc)); err != nil {
			t.Error(err)
		}
	})
}
