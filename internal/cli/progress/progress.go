// Package progress shows how far a Benchmark has come, and the time left.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	barWidth = 24
	// logInterval keeps a CI log short.
	logInterval = 5 * time.Second
	// refreshInterval lets the time left count down while the Benchmark does not change.
	refreshInterval = 500 * time.Millisecond
)

// Display redraws one line on a terminal. Elsewhere it adds a line when something has changed.
type Display struct {
	out io.Writer
	// columns is 0 if out is not a terminal.
	columns int

	// finishedAtStart and finished count the finished trials at the first update and at the last.
	finishedAtStart, finished int32
	// started is the time of the first update, and advanced that of the last one that changed finished.
	started, advanced time.Time
	shown             string
	shownAt           time.Time
}

// Start keeps a display current in the background. Pass each new state of the Benchmark to show, and then call stop.
func Start(out io.Writer) (show func(*v1alpha1.Benchmark), stop func()) {
	states := make(chan *v1alpha1.Benchmark)
	var running sync.WaitGroup
	running.Go(func() { follow(out, states) })
	show = func(benchmark *v1alpha1.Benchmark) { states <- benchmark }
	stop = func() {
		close(states)
		running.Wait()
	}
	return show, stop
}

func follow(out io.Writer, states <-chan *v1alpha1.Benchmark) {
	d := New(out)
	defer d.Close()
	refresh := time.NewTicker(refreshInterval)
	defer refresh.Stop()
	latest, open := <-states
	for open {
		d.Update(latest, time.Now())
		select {
		case latest, open = <-states:
		case <-refresh.C:
		}
	}
}

// New starts a display.
func New(out io.Writer) *Display {
	d := &Display{out: out}
	if file, ok := out.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil {
			d.columns = columns
		}
	}
	return d
}

// Update shows the Benchmark as it is now.
func (d *Display) Update(benchmark *v1alpha1.Benchmark, now time.Time) {
	finished := benchmark.Status.Trials.Finished()
	if d.started.IsZero() {
		d.started = now
		d.finishedAtStart = finished
		d.finished = finished
	}
	if finished != d.finished {
		d.advanced = now
		d.finished = finished
	}
	if d.columns == 0 {
		d.addLine(benchmark, now)
	} else {
		d.redraw(benchmark, now)
	}
}

func (d *Display) addLine(benchmark *v1alpha1.Benchmark, now time.Time) {
	status := benchmark.Status
	facts := describe(status)
	ended := status.Phase == v1alpha1.BenchmarkSucceeded || status.Phase == v1alpha1.BenchmarkFailed
	if facts != d.shown && (ended || now.Sub(d.shownAt) >= logInterval) {
		fmt.Fprintf(d.out, "%s: %s%s\n", benchmark.Name, facts, d.timeLeft(status.Trials, now))
		d.shown = facts
		d.shownAt = now
	}
}

func (d *Display) redraw(benchmark *v1alpha1.Benchmark, now time.Time) {
	counts := benchmark.Status.Trials
	facts := describe(benchmark.Status)
	filled := min(barWidth, int(barWidth*int64(counts.Finished())/int64(max(1, counts.Expected))))
	bar := strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
	line := []rune(fmt.Sprintf("%s %s %s%s", benchmark.Name, bar, facts, d.timeLeft(counts, now)))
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

// timeLeft extrapolates from the pace since the display started, and counts down between trials.
func (d *Display) timeLeft(counts v1alpha1.TrialCounts, now time.Time) string {
	done := d.finished - d.finishedAtStart
	left := counts.Expected - counts.Finished()
	if done <= 0 || left <= 0 {
		return ""
	}
	each := d.advanced.Sub(d.started) / time.Duration(done)
	estimate := each*time.Duration(left) - min(each, now.Sub(d.advanced))
	return fmt.Sprintf(", about %s left", max(time.Second, estimate.Round(time.Second)))
}
