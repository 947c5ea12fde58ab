package format

import (
	"fmt"
	"io"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// bisection is the JSON that `quietbench bisect` prints.
type bisection struct {
	Culprit  *string  `json:"culprit"`
	Previous *string  `json:"previous"`
	Suspects []string `json:"suspects"`
	Ratio    *float64 `json:"ratio"`
	Low      *float64 `json:"low"`
	High     *float64 `json:"high"`
	Runs     int32    `json:"runs"`
}

// WriteBisection prints what a search has found, as "json" or for a terminal.
func WriteBisection(w io.Writer, output string, status *v1alpha1.BisectStatus) error {
	if output == "json" {
		change := lo.FromPtr(status.Change)
		return JSON(w, bisection{
			Culprit:  lo.EmptyableToPtr(status.Culprit),
			Previous: lo.EmptyableToPtr(status.Previous),
			Suspects: append([]string{}, status.Suspects...),
			Ratio:    change.Ratio,
			Low:      change.Low,
			High:     change.High,
			Runs:     status.Runs,
		})
	}
	out := NewTable(w)
	line := func(label string, values ...string) {
		if len(values) > 0 {
			fmt.Fprintf(out, "%s:\t%s\n", label, joinCells(values, humanize.Printable, "\n\t"))
		}
	}
	if status.Culprit != "" {
		line("Culprit", status.Culprit)
		line("Evidence", status.Message)
	} else {
		line("Suspects", status.Suspects...)
	}
	line("Did not run", status.Skipped...)
	line("Runs", fmt.Sprint(status.Runs))
	return out.Flush()
}

// DescribeSuspects returns those of a search that has not ended, to append to a sentence. The status may be nil.
func DescribeSuspects(status *v1alpha1.BisectStatus) string {
	suspects := lo.FromPtr(status).Suspects
	if len(suspects) == 0 {
		return ""
	}
	span := lo.Uniq([]string{suspects[0], suspects[len(suspects)-1]})
	return fmt.Sprintf(", with %s left: %s",
		humanize.Count(len(suspects), "suspect"), humanize.Printable(strings.Join(span, " to ")))
}
