package format

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
)

const (
	replayPairs    = 12
	replayDeals    = 10
	replaySlowdown = 1.1
	// replaySlowed is the number of results that are slowed in each suite.
	replaySlowed = 10
)

// nightlyRuns is one Go benchmark's times in one night.
type nightlyRuns struct {
	suite, benchmark string
	times            []float64
}

// readNightlySuites reads a CSV file with the columns night, side, commit and benchmark, and then one for each run.
func readNightlySuites(b *testing.B) [][]nightlyRuns {
	path := os.Getenv("QUIETBENCH_NIGHTLY_CSV")
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		b.Skip("QUIETBENCH_NIGHTLY_CSV names no file")
	}
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	var all []nightlyRuns
	for _, record := range records[1:] {
		runs := nightlyRuns{suite: record[0] + record[1], benchmark: record[3]}
		for _, text := range lo.Compact(record[4:]) {
			runs.times = append(runs.times, lo.Must(strconv.ParseFloat(text, 64)))
		}
		if len(runs.times) >= 2*replayPairs {
			all = append(all, runs)
		}
	}
	return lo.PartitionBy(all, func(r nightlyRuns) string { return r.suite })
}

// deal puts each benchmark's runs into random pairs, and slows the second of each pair for the named benchmarks.
func deal(b *testing.B, r *rand.Rand, suite []nightlyRuns, slowed []string) *results.Document {
	var file strings.Builder
	file.WriteString("benchmark,variant,block,value,unit\n")
	for _, runs := range suite {
		factor := lo.Ternary(lo.Contains(slowed, runs.benchmark), replaySlowdown, 1)
		order := r.Perm(len(runs.times))
		for pair := range replayPairs {
			fmt.Fprintf(&file, "%q,old,%d,%g,ns/op\n", runs.benchmark, pair, runs.times[order[2*pair]])
			fmt.Fprintf(&file, "%q,new,%d,%.4g,ns/op\n", runs.benchmark, pair, runs.times[order[2*pair+1]]*factor)
		}
	}
	doc, err := Read(strings.NewReader(file.String()), "nightly", parse.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return doc.WithDefaultLimit(0.05)
}

// BenchmarkGateOnNightlySuites replays real runs of a suite of Go benchmarks, with no change and with some slowed.
func BenchmarkGateOnNightlySuites(b *testing.B) {
	suites := readNightlySuites(b)
	r := rand.New(rand.NewPCG(1, 0))
	isWorse := func(c *results.Comparison) bool { return c.Verdict == results.Worse }
	var dealt, falselyWorse, rows, undecided, slowedRows, found float64
	for b.Loop() {
		for _, suite := range slices.Repeat(suites, replayDeals) {
			dealt++
			unchanged := deal(b, r, suite, nil)
			if slices.ContainsFunc(unchanged.Comparisons(), isWorse) {
				falselyWorse++
			}
			for _, row := range unchanged.Rows() {
				rows++
				if status, _ := row.Gate(); status == results.GateUnclear {
					undecided++
				}
			}

			slowed := lo.Map(lo.SamplesBy(suite, replaySlowed, r.IntN), func(n nightlyRuns, _ int) string { return n.benchmark })
			slowedRows += float64(len(slowed))
			for _, row := range deal(b, r, suite, slowed).Rows() {
				status, _ := row.Gate()
				if status == results.GateWorse && lo.Contains(slowed, row.Scenario.Labels["benchmark"]) {
					found++
				}
			}
		}
	}
	b.ReportMetric(dealt/float64(b.N), "suites")
	b.ReportMetric(100*falselyWorse/dealt, "%suites-falsely-worse")
	b.ReportMetric(100*undecided/rows, "%results-undecided")
	b.ReportMetric(100*found/slowedRows, "%slowed-named")
	if falselyWorse/dealt > 0.02 || found/slowedRows < 0.93 {
		b.Errorf("%v of %v suites are falsely worse (at most 2%%), and %v of %v slowed results are named (at least 93%%)",
			falselyWorse, dealt, found, slowedRows)
	}
}
