package tuneadvice

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
)

// WriteText prints the advice. command is what was tuned, with its arguments.
func (a *Advice) WriteText(w io.Writer, command []string) error {
	table := format.NewTable(w)
	fmt.Fprintln(table, a.headline())
	if a.showsCandidate() {
		for _, line := range results.DescribeKnobs(a.Candidate, a.outcome.Guess.Matter) {
			fmt.Fprintln(table, " ", humanize.Printable(line))
		}
		a.writeEffects(table)
	}
	if a.closing != nil {
		defaults, tuned := runCells(a.outcome.Defaults), runCells(a.outcome.Candidate)
		fmt.Fprintf(table, "Fresh runs:\n  defaults%s\n  tuned%s\n", defaults, tuned)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if !a.Promising {
		return nil
	}
	_, err := fmt.Fprintf(w, "Not proven: %s. This measures the same candidate afresh:\n  %s\n",
		a.closing.Gain.DescribeMorePairs(), a.comparisonCommand(command))
	return err
}

// showsCandidate is false if the advice is to keep the defaults.
func (a *Advice) showsCandidate() bool {
	if a.closing == nil || a.Gain.Verdict == results.Worse {
		return false
	}
	return a.Proven || a.Promising || a.Improved
}

func (a *Advice) headline() string {

	switch {
	case len(a.Candidate) == 0:
		return "Keep the defaults: " + humanize.Count(a.Trials, "trial") + " showed nothing better."
	case a.closing == nil:
		return "Keep the defaults: no trial was left to check the search's best guess."
	case !a.showsCandidate():
		guess := humanize.Printable(humanize.Pairs(a.Candidate, ", "))
		return "Keep the defaults: fresh runs did not bear out " + guess + ".\n" +
			"That was the search's best guess: " + a.describeClosingRuns() + "."
	case a.Proven:
		return "Better than the defaults: " + a.describeClosingRuns() + "."
	case !a.Improved:
		// The closing runs favour about half of all candidates that do nothing.
		return "Perhaps better than the defaults, but not proven: " + a.describeClosingRuns() + "."
	}
	headline := "Probably better than the defaults, but not proven: " + a.describeClosingRuns() + "."
	if !a.Promising && a.Gain.Pairs > 0 {
		headline += "\nThis rests on the tuner's model. More runs like these would hardly prove it."
	}
	return headline
}

func (a *Advice) describeClosingRuns() string {
	parts := []string{"no pair of fresh runs gave two numbers"}
	if a.Gain.Pairs > 0 {
		parts[0] = a.closing.Gain.DescribePairs()
	}
	parts = slices.Concat(parts,
		describeFailures("the candidate", a.outcome.Candidate), describeFailures("the defaults", a.outcome.Defaults))
	return strings.Join(parts, "; ")
}

func describeFailures(side string, runs []optimizer.Run) []string {
	failed := lo.CountBy(runs, func(run optimizer.Run) bool { return run.Failed })
	if failed == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s failed in %d of %s", side, failed, humanize.Count(len(runs), "run"))}
}

// writeEffects lists the knobs that the candidate changes.
func (a *Advice) writeEffects(table io.Writer) {
	var rows []string
	for _, e := range a.Effects {
		if lo.HasKey(a.Candidate, e.Knob) {
			setting := humanize.Printable(e.Knob + "=" + string(e.Value))
			rows = append(rows, fmt.Sprintf("  %s\t%s\t(%s to %s)\n",
				setting, humanize.Change(e.Ratio), humanize.Change(e.Low), humanize.Change(e.High)))
		}
	}
	if len(rows) > 0 {
		fmt.Fprintln(table, "The model's estimates from the search, with 90% ranges; these are no paired comparisons:")
		fmt.Fprint(table, strings.Join(rows, ""))
	}
}

// runCells has a tab before each run's value.
func runCells(runs []optimizer.Run) string {
	var cells strings.Builder
	for _, run := range runs {
		if run.Failed {
			cells.WriteString("\tfailed")
		} else {
			fmt.Fprintf(&cells, "\t%g", run.Value)
		}
	}
	return cells.String()
}
