// Package reparse reads the archived logs of finished runs again, with today's parsers or with other options.
package reparse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Result is what the logs give now.
type Result struct {
	Document *results.Document
	// Failures say, for each run whose log now gives no number, why not.
	Failures []string
}

// FromArchive parses each run's log again. A run that failed only because its
// log gave no metrics can succeed now, and one that succeeded can fail. If a log
// cannot be read, there is no result: old and new numbers must not mix.
//
// The archive is reached at address or, if that is empty, at the URL that each run records.
func FromArchive(ctx context.Context, doc *results.Document, options parse.Options, address string) (Result, error) {
	logs := archive.NewFetcher(address)
	defer logs.Close()
	return fromLogs(doc, options, func(url string) (io.ReadCloser, error) { return logs.Fetch(ctx, url) })
}

type openLog func(url string) (io.ReadCloser, error)

func fromLogs(doc *results.Document, options parse.Options, open openLog) (Result, error) {
	if slices.ContainsFunc(doc.Runs, hasGoal) {
		return Result{}, errors.New("the runs have a tuning's goal, which only their Benchmark can compute again")
	}
	runs := slices.Clone(doc.Runs)
	var failures []string
	logsRead := 0
	for i := range runs {
		r := &runs[i]
		if !dependsOnLog(r) {
			continue
		}
		if err := update(r, options, open); err != nil {
			return Result{}, fmt.Errorf("trial %s: %w", r.Name, err)
		}
		logsRead++
		if r.Outcome == v1alpha1.OutcomeFailed {
			failures = append(failures, humanize.Printable("trial "+r.Name+": "+r.Message))
		}
	}
	if logsRead > 0 && len(failures) == logsRead {
		return Result{}, errors.New("no log gives a number: " + failures[0])
	}
	return Result{Document: results.New(doc.Name, runs, doc.Metrics), Failures: failures}, nil
}

func hasGoal(r results.RunRecord) bool {
	return slices.ContainsFunc(r.Metrics, func(m v1alpha1.Metric) bool {
		return m.Name == results.GoalMetric && m.Labels[results.FormulaLabel] != ""
	})
}

// dependsOnLog reports whether the run is part of the results, and its log decided its outcome.
func dependsOnLog(r *results.RunRecord) bool {
	if r.Superseded || r.Purpose == v1alpha1.PurposeWarmup || r.Purpose == v1alpha1.PurposeSetup {
		return false
	}
	return r.Outcome == v1alpha1.OutcomeSucceeded || r.Reason == v1alpha1.ReasonNoMetrics
}

// update replaces the run's outcome and metrics by what its log gives now. Its usage stays.
func update(r *results.RunRecord, options parse.Options, open openLog) error {
	if r.Log == "" {
		return errors.New("its log was not archived")
	}
	log, err := open(r.Log)
	if err != nil {
		return err
	}
	defer log.Close()
	tool, metrics, err := parse.Log(log, options)
	switch {
	case errors.Is(err, parse.ErrRead):
		return err
	case errors.Is(err, parse.ErrNoTool) && r.Parser == parse.None:
		// The run's metric is its duration, which stays.
		return nil
	case errors.Is(err, parse.ErrNoTool) && r.Parser == parse.Custom:
		return errors.New("it has custom metrics, which only its Benchmark defines: give them with --regex or --jsonpath")
	case err != nil:
		r.Outcome, r.Reason, r.Message = v1alpha1.OutcomeFailed, v1alpha1.ReasonNoMetrics, err.Error()
	default:
		r.Outcome, r.Reason, r.Message = v1alpha1.OutcomeSucceeded, "", ""
	}
	r.Phase = v1alpha1.TrialPhase(r.Outcome)
	r.Parser = tool
	usage := lo.Filter(r.Metrics, func(m v1alpha1.Metric, _ int) bool { return m.Usage })
	r.Metrics = nil
	if r.Outcome == v1alpha1.OutcomeSucceeded {
		r.Metrics = results.AppendMeasured(metrics, usage)
	}
	r.OmittedMetrics = nil
	return nil
}
