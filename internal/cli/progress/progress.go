// Package progress shows how far a Benchmark has come, and the time left.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	barWidth = 24
	// logInterval keeps a CI log short.
	logInterval = 5 * time.Second
)

// Display redraws one line on a terminal. Elsewhere it adds a line when something has changed.
type Display struct {
	out io.Writer
	// columns is 0 if out is not a terminal.
	columns int

	started, advanced time.Time
	first, latest     int32
	shown             string
	shownAt           time.Time
}

// New starts a display.
func New(out io.Writer) *Display {
	d := &Display{out: out}
	if file, ok := out.(*os.File); ok {
		d.columns, _, _ = term.GetSize(int(file.Fd()))
		d.columns = max(0, d.columns)
	}
	return d
}

// Update shows the Benchmark as it is now.
func (d *Display) Update(benchmark *v1alpha1.Benchmark, now time.Time) {
	status := benchmark.Status
	finished := status.Trials.Finished()
	if d.started.IsZero() {
		d.started, d.first, d.latest = now, finished, finished
	}
	if finished != d.latest {
		d.advanced, d.latest = now, finished
	}
	facts := describe(status)
	if d.columns == 0 {
		ended := status.Phase == v1alpha1.BenchmarkSucceeded || status.Phase == v1alpha1.BenchmarkFailed
		if facts != d.shown && (ended || now.Sub(d.shownAt) >= logInterval) {
			fmt.Fprintf(d.out, "%s: %s%s\n", benchmark.Name, facts, d.timeLeft(status.Trials, now))
			d.shown, d.shownAt = facts, now
		}
		return
	}
	filled := min(barWidth, int(barWidth*int64(finished)/int64(max(1, status.Trials.Expected))))
	line := []rune(fmt.Sprintf("%s %s%s %s%s", benchmark.Name,
		strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), facts, d.timeLeft(status.Trials, now)))
	// A line that wraps cannot be redrawn.
	fmt.Fprintf(d.out, "\r%s\x1b[K", string(line[:min(len(line), d.columns-1)]))
	d.shown = facts
}

// Close ends the line.
func (d *Display) Close() {
	if d.columns > 0 && d.shown != "" {
		fmt.Fprintln(d.out)
	}
}

func describe(status v1alpha1.BenchmarkStatus) string {
	if status.Phase == "" {
		return "waiting for the planner"
	}
	counts := status.Trials
	parts := []string{fmt.Sprintf("%d/%d trials", counts.Finished(), counts.Expected)}
	if counts.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", counts.Failed))
	}
	if counts.Disturbed > 0 {
		parts = append(parts, fmt.Sprintf("%d disturbed", counts.Disturbed))
	}
	switch {
	case status.Phase == v1alpha1.BenchmarkSuspended:
		parts = append(parts, "suspended")
	case status.Message != "" && status.Phase != v1alpha1.BenchmarkFailed:
		parts = append(parts, "waiting: "+humanize.Printable(status.Message))
	}
	return strings.Join(parts, ", ")
}

// timeLeft goes by the pace since the display started, and counts down between trials.
func (d *Display) timeLeft(counts v1alpha1.TrialCounts, now time.Time) string {
	done, left := d.latest-d.first, counts.Expected-counts.Finished()
	if done <= 0 || left <= 0 {
		return ""
	}
	each := d.advanced.Sub(d.started) / time.Duration(done)
	estimate := each*time.Duration(left) - min(each, now.Sub(d.advanced))
	return fmt.Sprintf(", about %s left", max(time.Second, estimate.Round(time.Second)))
}
