package format

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
)

// The columns of ec2-fleet.csv. Those from ec2FirstTest on each have a test's values.
const ec2Machine, ec2Group, ec2FirstTest = 0, 2, 4

// steadyEC2Tests are those in which the machines of a group differ by under 3 % (coefficient of variation).
var steadyEC2Tests = []string{
	"md-sim-duration", "sysbench/cpu-single-thread-duration", "sysbench/mutex-latency", "stressng/cpu-matrixprod-bogo-ops",
}

// ec2Fleet has the runs of one group of like machines, a row for each repetition of all tests.
type ec2Fleet struct {
	header []string
	rows   [][]string
}

func readEC2Fleets(b *testing.B) []ec2Fleet {
	// By default, the file lies beside the checkout.
	dir := cmp.Or(os.Getenv("QUIETBENCH_NOISE_DIR"), "../../../../shared/replay/noise")
	file, err := os.Open(filepath.Join(dir, "ec2-fleet.csv"))
	if err != nil {
		b.Skip("QUIETBENCH_NOISE_DIR has no ec2-fleet.csv")
	}
	defer file.Close()
	rows := lo.Must(csv.NewReader(file).ReadAll())
	var fleets []ec2Fleet
	for _, group := range lo.PartitionBy(rows[1:], func(row []string) string { return row[ec2Group] }) {
		// The other groups have one or two machines.
		if fleet := (ec2Fleet{header: rows[0], rows: group}); len(fleet.machines()) >= 30 {
			fleets = append(fleets, fleet)
		}
	}
	return fleets
}

func (f ec2Fleet) machines() []string {
	return results.Distinct(f.rows, func(row []string) string { return row[ec2Machine] })
}

// judge reads all tests as a user's CSV file, with one machine made 25 % worse in each. The tests are judged apart.
func (f ec2Fleet) judge(b *testing.B, slowMachine string) *results.Fleet {
	var text strings.Builder
	text.WriteString("node,scenario,better,value\n")
	for column, test := range f.header[ec2FirstTest:] {
		better, slowdown := "higher", 0.75
		if strings.HasSuffix(test, "duration") || strings.HasSuffix(test, "latency") {
			better, slowdown = "lower", 1.25
		}
		for _, row := range f.rows {
			value := lo.Must(strconv.ParseFloat(row[ec2FirstTest+column], 64))
			if row[ec2Machine] == slowMachine {
				value *= slowdown
			}
			fmt.Fprintf(&text, "%s,%s,%s,%.6g\n", row[ec2Machine], test, better, value)
		}
	}
	doc, err := Read(strings.NewReader(text.String()), "ec2", parse.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return doc.Fleet()
}

// machinesWith names those that have a verdict in a test.
func machinesWith(fleet *results.Fleet, test string, verdict results.NodeVerdict) []string {
	column := slices.IndexFunc(fleet.Tests, func(t results.FleetTest) bool { return t.Name == test })
	return lo.FilterMap(fleet.Nodes, func(n results.FleetNode, _ int) (string, bool) {
		return n.Name, n.Results[column].Verdict == verdict
	})
}

// BenchmarkEC2Fleets slows each machine in turn, and counts the verdicts on untouched machines.
func BenchmarkEC2Fleets(b *testing.B) {
	fleets := readEC2Fleets(b)
	untouched := lo.Map(fleets, func(f ec2Fleet, _ int) *results.Fleet { return f.judge(b, "") })
	slowed := map[string]*results.Fleet{}
	for _, fleet := range fleets {
		for _, machine := range fleet.machines() {
			slowed[machine] = fleet.judge(b, machine)
		}
	}
	machines := len(slowed)
	b.Run("untouched", func(b *testing.B) {
		b.ReportMetric(float64(machines), "nodes")
		for _, verdict := range []results.NodeVerdict{results.NodeFail, results.NodeUnclear, results.NodePass} {
			count := lo.SumBy(untouched, func(f *results.Fleet) int { return len(f.NodesWith(verdict)) })
			b.ReportMetric(float64(count), string(verdict))
		}
	})
	for _, test := range fleets[0].header[ec2FirstTest:] {
		b.Run(test, func(b *testing.B) {
			var caught, missed, failed, unclear int
			for _, fleet := range untouched {
				failed += len(machinesWith(fleet, test, results.NodeFail))
				unclear += len(machinesWith(fleet, test, results.NodeUnclear))
			}
			for machine, fleet := range slowed {
				caught += lo.Count(machinesWith(fleet, test, results.NodeFail), machine)
				missed += lo.Count(machinesWith(fleet, test, results.NodePass), machine)
			}
			b.ReportMetric(float64(caught), "slowed-FAIL")
			b.ReportMetric(float64(missed), "slowed-PASS")
			b.ReportMetric(float64(failed), "untouched-FAIL")
			b.ReportMetric(float64(unclear), "untouched-UNCLEAR")
			if slices.Contains(steadyEC2Tests, test) && caught < machines {
				b.Errorf("only %d of %d slowed machines fail", caught, machines)
			}
		})
	}
}
