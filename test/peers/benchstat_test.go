package peers

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/test/lab"
)

var changes = []float64{0, 0, 0, 0.005, -0.01, 0.02, -0.05, 0.05, -0.1, 0.1, -0.3, 1}

// goLog has ten runs of each benchmark, with 1 % noise and an outlier. Case 1 allocates more if it is changed.
func goLog(random *rand.Rand, changed bool) string {
	log := "goos: linux\npkg: example.com/codec\n"
	for i := range 3 * len(changes) {
		nanoseconds, allocations := 1000*float64(i+1), 3
		if changed {
			nanoseconds *= 1 + changes[i%len(changes)]
		}
		if changed && i == 1 {
			allocations = 6
		}
		for run := range 10 {
			noise := 1 + 0.01*random.NormFloat64()
			if run == i%10 {
				noise *= 1.04
			}
			log += fmt.Sprintf("BenchmarkCase%d-8\t1000\t%.0f ns/op\t%d allocs/op\n", i, nanoseconds*noise, allocations)
		}
	}
	return log + "PASS\n"
}

// benchstatChanges has each change that benchstat names, by metric and benchmark, in percent.
func benchstatChanges(t *testing.T, paths []string) map[string]float64 {
	output, err := exec.CommandContext(t.Context(), "go", append([]string{"tool", "benchstat", "-format", "csv"}, paths...)...).Output()
	lab.Check(t, err)
	reader := csv.NewReader(bytes.NewReader(output))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	lab.Check(t, err)
	named := map[string]float64{}
	var metric string
	for _, row := range rows {
		if len(row) < 7 {
			continue
		}
		if row[5] == "vs base" {
			metric = strings.Replace(row[1], "sec/op", "time", 1)
		}
		percent, err := strconv.ParseFloat(strings.TrimSuffix(row[5], "%"), 64)
		if benchmark, isResult := strings.CutSuffix(row[0], "-8"); err == nil && isResult {
			named[metric+" "+benchmark] = percent
		}
	}
	return named
}

func TestCompareNamesTheChangesThatBenchstatDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{filepath.Join(t.TempDir(), "old.txt"), filepath.Join(t.TempDir(), "new.txt")}
	var docs []*results.Document
	for i, path := range paths {
		log := goLog(random, i == 1)
		lab.Check(t, os.WriteFile(path, []byte(log), 0o600))
		doc, err := format.Read(strings.NewReader(log), path, parse.Options{})
		lab.Check(t, err)
		docs = append(docs, doc)
	}
	joined, err := results.SideBySide(docs, paths)
	lab.Check(t, err)

	theirs := benchstatChanges(t, paths)
	clearChanges := 0
	for _, c := range joined.Comparisons() {
		name := c.Metric + " " + c.Labels["benchmark"]
		percent := theirs[name]
		isClear := math.Abs(percent) >= 4
		if isClear {
			clearChanges++
		}
		agrees := (c.Verdict == results.Worse && percent > 0) || (c.Verdict == results.Better && percent < 0)
		if (isClear || c.Verdict != results.Unclear) && !agrees {
			t.Errorf("%s: benchstat gives %+.1f%%, and we %s, %s", name, percent, c.Change(), c.Verdict)
		}
	}
	if clearChanges < 18 {
		t.Errorf("only %d changes were clear: %v", clearChanges, theirs)
	}
}
