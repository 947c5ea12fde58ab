package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	repeatLabel  = "run"
	commandLabel = "command"
)

// goMetrics are compared in a Go benchmark's log, as benchstat does.
var goMetrics = []string{"time", "allocated", "allocs/op"}

// readLog makes a run of each repeat in a tool's log. All are of the named variant, but for hyperfine's commands.
func readLog(data []byte, name, variant string, options parse.Options) (*results.Document, error) {
	tool, metrics, err := parse.Log(bytes.NewReader(data), options)
	if err != nil {
		return nil, err
	}
	var runs []results.RunRecord
	if tool == "hyperfine" && len(options.Custom) == 0 {
		runs = hyperfineRuns(data, metrics)
	} else {
		runs = runsOf(variant, tool, metrics)
	}
	results.FillBaselines(runs)
	var compared []v1alpha1.ComparedMetric
	for _, name := range goMetrics {
		isReported := slices.ContainsFunc(metrics, func(m v1alpha1.Metric) bool { return m.Name == name })
		if tool == "go-test" && len(options.Custom) == 0 && isReported {
			compared = append(compared, v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: name}})
		}
	}
	return results.New(name, runs, compared), nil
}

// runsOf puts the nth repeat of each result into the nth run.
func runsOf(variant, tool string, metrics []v1alpha1.Metric) []results.RunRecord {
	var runs []results.RunRecord
	for _, metric := range metrics {
		repeat, _ := strconv.Atoi(metric.Labels[repeatLabel])
		position := max(1, repeat) - 1
		for len(runs) <= position {
			runs = append(runs, results.RunRecord{
				TrialSpec:       v1alpha1.TrialSpec{Variant: variant, Block: results.NoBlock, Purpose: v1alpha1.PurposeMeasure},
				TrialStatus:     v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeSucceeded, Parser: tool},
				BaselineUnknown: true,
			})
		}
		metric.Labels = lo.OmitByKeys(metric.Labels, []string{repeatLabel})
		runs[position].Metrics = append(runs[position].Metrics, metric)
	}
	return runs
}

// hyperfineRuns makes a variant of each command. Only the JSON export has single runs. The others give their mean.
func hyperfineRuns(data []byte, summaries []v1alpha1.Metric) []results.RunRecord {
	metrics := hyperfineTimes(data)
	if len(metrics) == 0 {
		metrics = summaries
	}
	var runs []results.RunRecord
	for _, ofCommand := range lo.PartitionBy(metrics, func(m v1alpha1.Metric) string { return m.Labels[commandLabel] }) {
		command := ofCommand[0].Labels[commandLabel]
		for i := range ofCommand {
			ofCommand[i].Labels = lo.OmitByKeys(ofCommand[i].Labels, []string{commandLabel})
		}
		runs = append(runs, runsOf(command, "hyperfine", ofCommand)...)
	}
	return runs
}

var hyperfineExport = regexp.MustCompile(`\{\s*"results"\s*:`)

// hyperfineResult is one command in a JSON export.
type hyperfineResult struct {
	Command string
	Times   []float64
}

// hyperfineTimes returns the time of each run in all JSON exports. It drops what a later export repeats:
// hyperfine writes the whole export again after each command.
func hyperfineTimes(data []byte) []v1alpha1.Metric {
	var all []hyperfineResult
	for _, start := range hyperfineExport.FindAllIndex(data, -1) {
		var export struct{ Results []hyperfineResult }
		// Other JSON has no times, and the parser has refused an export that is cut off.
		_ = json.NewDecoder(bytes.NewReader(data[start[0]:])).Decode(&export)
		commands := lo.Map(export.Results, func(r hyperfineResult, _ int) string { return r.Command })
		for i, command := range DistinctNames(commands) {
			all = append(all, hyperfineResult{Command: command, Times: export.Results[i].Times})
		}
	}
	var metrics []v1alpha1.Metric
	runs := map[string]int{}
	for _, result := range lo.UniqBy(all, func(r hyperfineResult) string { return fmt.Sprint(r) }) {
		for _, seconds := range result.Times {
			runs[result.Command]++
			labels := map[string]string{commandLabel: result.Command, repeatLabel: strconv.Itoa(runs[result.Command])}
			metrics = append(metrics,
				v1alpha1.Metric{Name: "time", Value: seconds, Unit: "s", Better: v1alpha1.Lower, Labels: labels})
		}
	}
	return metrics
}

// DistinctNames adds its position to each name that comes again.
func DistinctNames(names []string) []string {
	distinct := slices.Clone(names)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			distinct[i] = name + " #" + strconv.Itoa(i+1)
		}
	}
	return distinct
}
