package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
)

// tally summarises the outcomes of one problem at one budget.
type tally struct {
	problem         string
	null            bool
	regret          float64
	variance        float64 // of the mean regret; NaN with one seed
	improved, stray float64
	invalid         int
}

// tallies groups one budget's outcomes, which must be ordered by problem.
func tallies(outcomes []Outcome, budget int) []tally {
	var groups [][]Outcome
	for _, o := range outcomes {
		if o.Trials != budget {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].Problem != o.Problem {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o)
	}
	var rows []tally
	for _, group := range groups {
		rows = append(rows, newTally(group))
	}
	return rows
}

func newTally(outcomes []Outcome) tally {
	t := tally{problem: outcomes[0].Problem, null: outcomes[0].Null}
	n := float64(len(outcomes))
	for _, o := range outcomes {
		t.regret += o.Regret / n
		t.stray += float64(o.Stray) / n
		if o.Improved {
			t.improved += 1 / n
		}
		if o.Invalid != "" {
			t.invalid++
		}
	}
	for _, o := range outcomes {
		deviation := o.Regret - t.regret
		t.variance += deviation * deviation / (n * (n - 1))
	}
	return t
}

// report prints a row per problem and budget, then a one-line summary.
func report(out io.Writer, outcomes []Outcome, budgets []int, seeds int) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "problem\ttrials\tregret\ts.e.\timproved\tstray\tinvalid")
	var summary []string
	invalid := 0
	for _, budget := range budgets {
		rows := tallies(outcomes, budget)
		for _, t := range rows {
			score := "-\t-"
			if !t.null {
				score = fmt.Sprintf("%.3f\t%.3f", t.regret, math.Sqrt(t.variance))
			}
			invalid += t.invalid
			fmt.Fprintf(w, "%s\t%d\t%s\t%.2f\t%.1f\t%d\n", t.problem, budget, score, t.improved, t.stray, t.invalid)
		}
		summary = append(summary, summarize(rows, budget)...)
	}
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "tunebench: %s seeds=%d invalid=%d\n", strings.Join(summary, " "), seeds, invalid)
	return err
}

// summarize averages one budget's rows over the problems that have a gain, and over those that have none.
func summarize(rows []tally, budget int) []string {
	var sum tally
	var withGain, withoutGain, falseClaims float64
	for _, t := range rows {
		if t.null {
			withoutGain++
			falseClaims += t.improved
			continue
		}
		withGain++
		sum.regret += t.regret
		sum.variance += t.variance
		sum.improved += t.improved
		sum.stray += t.stray
	}
	var fields []string
	if withGain > 0 {
		fields = append(fields,
			fmt.Sprintf("regret@%d=%.3f", budget, sum.regret/withGain),
			fmt.Sprintf("se@%d=%.3f", budget, math.Sqrt(sum.variance)/withGain),
			fmt.Sprintf("improved@%d=%.2f", budget, sum.improved/withGain),
			fmt.Sprintf("stray@%d=%.1f", budget, sum.stray/withGain))
	}
	if withoutGain > 0 {
		fields = append(fields, fmt.Sprintf("false-improved@%d=%.3f", budget, falseClaims/withoutGain))
	}
	return fields
}
