package results

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Reparse reads the archived logs again. A run that failed only because its log
// gave no metrics can succeed now, and one that succeeded can fail: failures
// says why, for each. If a log cannot be had, nothing is returned: old and new
// numbers must not mix.
func (d *Document) Reparse(options parse.Options, open func(url string) (io.ReadCloser, error)) (_ *Document, failures []string, _ error) {
	runs, read := slices.Clone(d.Runs), 0
	for i := range runs {
		r := &runs[i]
		parsed := r.Outcome == v1alpha1.OutcomeSucceeded || r.Reason == v1alpha1.ReasonNoMetrics
		if r.Superseded || r.Purpose == v1alpha1.PurposeWarmup || !parsed {
			continue
		}
		if err := r.reparse(options, open); err != nil {
			return nil, nil, fmt.Errorf("trial %s: %w", r.Name, err)
		}
		if read++; r.Outcome == v1alpha1.OutcomeFailed {
			failures = append(failures, Printable("trial "+r.Name+": "+r.Message))
		}
	}
	if read > 0 && len(failures) == read {
		return nil, nil, errors.New("no log gives a number: " + failures[0])
	}
	return New(d.Name, runs, d.Metric), failures, nil
}

func (r *Run) reparse(options parse.Options, open func(url string) (io.ReadCloser, error)) error {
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
		// The run's duration stands.
		return nil
	case errors.Is(err, parse.ErrNoTool) && r.Parser == parse.Custom:
		return errors.New("it has custom metrics, which only its Benchmark defines: give them with --regex or --jsonpath")
	case err != nil:
		r.Outcome, r.Reason, r.Message = v1alpha1.OutcomeFailed, v1alpha1.ReasonNoMetrics, err.Error()
	default:
		r.Outcome, r.Reason, r.Message = v1alpha1.OutcomeSucceeded, "", ""
	}
	r.Phase, r.Parser, r.Metrics = v1alpha1.TrialPhase(r.Outcome), tool, metrics
	return nil
}
