package launch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Outcome is what a Benchmark came to. One that has failed can have results too.
type Outcome struct {
	Name  string
	Gated bool
	// EveryNode is true if the Benchmark is there to judge its nodes.
	EveryNode bool
	// Document is nil if there is no number that can be relied on.
	Document *results.Document
	// Unread is true if the cluster has results that could not be read.
	Unread   bool
	Failure  error
	Warnings []string
	// LogTails describes the failed trials, in whole lines.
	LogTails string
}

func (o Outcome) failing(err error) Outcome {
	o.Failure = errors.Join(o.Failure, err)
	return o
}

// with adds the results. A view that fails, as on a misspelt metric, must not hide a regression in the others.
func (o Outcome) with(doc *results.Document, view results.View) Outcome {
	viewed, err := view.Apply(doc)
	if err != nil {
		o = o.failing(err)
		view.Metrics = nil
		viewed, err = view.Apply(doc)
	}
	if err != nil {
		o.Unread = true
		return o
	}
	o.Document = viewed
	return o
}

// gate counts a failure as a broken gate, which only a regression outranks.
func (o Outcome) gate() (results.GateStatus, string) {
	status, reason := results.GatePassed, ""
	// A node can fail although no limit was given.
	if o.Document != nil && (o.Gated || o.Document.IsFleet()) {
		status, reason = o.Document.Gate()
	}
	if o.Failure == nil || status == results.GateWorse {
		return status, reason
	}
	failure := strings.ReplaceAll(o.Failure.Error(), "\n", "; ")
	if status == results.GateBroken {
		failure += "; " + reason
	}
	return results.GateBroken, failure
}

// Gate gives one answer for all the Benchmarks of a command: the most severe.
func Gate(outcomes []Outcome) (status results.GateStatus, reason string) {
	var reasons []string
	for _, o := range outcomes {
		own, why := o.gate()
		if own > status {
			status, reasons = own, nil
		}
		if own < status {
			continue
		}
		switch {
		case why == "" && o.Gated:
			status, reasons = results.GateBroken, []string{o.Name + " has no results"}
		case why == "":
			reasons = append(reasons, o.Name+" has no limits")
		case len(outcomes) > 1:
			reasons = append(reasons, "in "+o.Name+", "+why)
		default:
			reasons = append(reasons, why)
		}
	}
	return status, strings.Join(reasons, "; ")
}

// describeFailures shows the end of the log of one failed trial for each variant and reason.
func describeFailures(trials []v1alpha1.Trial) string {
	const maxShown = 5
	failed := lo.Filter(trials, func(trial v1alpha1.Trial, _ int) bool {
		return counts(&trial) && trial.Status.Outcome == v1alpha1.OutcomeFailed
	})
	distinct := lo.UniqBy(failed, func(trial v1alpha1.Trial) [2]string {
		return [2]string{trial.Spec.Variant, trial.Status.Reason}
	})
	shown := lo.Slice(distinct, 0, maxShown)
	var out strings.Builder
	for _, trial := range shown {
		fmt.Fprintf(&out, "The trial %s of %s failed: %s\n",
			trial.Name, humanize.Printable(trial.Spec.Variant), humanize.Printable(trial.Status.Message))
		for line := range strings.Lines(trial.Status.LogTail) {
			// After the bar, a CI runner does not take a line for one of its commands.
			fmt.Fprintf(&out, "  | %s\n", humanize.Printable(strings.TrimRight(line, "\r\n")))
		}
	}
	if more := len(failed) - len(shown); more > 0 {
		fmt.Fprintf(&out, "%s failed too.\n", humanize.Count(more, "other trial"))
	}
	return out.String()
}
