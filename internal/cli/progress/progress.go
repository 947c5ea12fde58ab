// Package progress shows how far a Benchmark has come, the time left, and the comparison so far.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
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

// State is a Benchmark at one moment.
type State struct {
	Name   string
	Status v1alpha1.BenchmarkStatus
	// SoFar is the comparison of the trials that have finished. It may be empty.
	SoFar string
}

// HasEnded reports whether no trial is left to run.
func (s State) HasEnded() bool {
	return s.Status.Phase == v1alpha1.BenchmarkSucceeded || s.Status.Phase == v1alpha1.BenchmarkFailed
}

// Display redraws a few lines on a terminal. Elsewhere it adds a line when something has changed.
type Display struct {
	out io.Writer
	// columns is 0 if out is not a terminal.
	columns int

	// finishedAtStart and finished count the finished trials at the first update and at the last.
	finishedAtStart, finished int32
	// started is the time of the first update, and advanced that of the last one that changed finished.
	started, advanced time.Time
	// shown is the last line added, without the time left.
	shown   string
	shownAt time.Time
	// drawn counts the lines on the terminal.
	drawn int
}

// Start keeps a display current in the background. Pass each new state to show, and then call stop.
func Start(out io.Writer) (show func(State), stop func()) {
	states := make(chan State)
	var running sync.WaitGroup
	running.Go(func() { follow(out, states) })
	show = func(state State) { states <- state }
	stop = func() {
		close(states)
		running.Wait()
	}
	return show, stop
}

func follow(out io.Writer, states <-chan State) {
	d := New(out)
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

// Update shows the state.
func (d *Display) Update(state State, now time.Time) {
	finished := state.Status.Trials.Finished()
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
		d.addLine(state, now)
	} else {
		d.redraw(state, now)
	}
}

func (d *Display) addLine(state State, now time.Time) {
	counts := describeCounts(state.Status)
	details := lo.Map(state.details(), func(detail string, _ int) string { return "; " + detail })
	rest := strings.Join(details, "")
	if counts+rest != d.shown && (state.HasEnded() || now.Sub(d.shownAt) >= logInterval) {
		fmt.Fprintf(d.out, "%s: %s%s%s\n", state.Name, counts, d.timeLeft(state.Status.Trials, now), rest)
		d.shown = counts + rest
		d.shownAt = now
	}
}

func (d *Display) redraw(state State, now time.Time) {
	const up, clearBelow = "\x1b[A", "\r\x1b[J"
	counts := state.Status.Trials
	filled := min(barWidth, int(barWidth*int64(counts.Finished())/int64(max(1, counts.Expected))))
	bar := strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
	first := fmt.Sprintf("%s %s %s%s", state.Name, bar, describeCounts(state.Status), d.timeLeft(counts, now))

	screen := strings.Repeat(up, d.drawn) + clearBelow
	d.drawn = 0
	for _, text := range append([]string{first}, state.details()...) {
		// A line that the terminal wraps could not be counted.
		for _, line := range lo.ChunkString(text, max(1, d.columns-1)) {
			screen += line + "\n"
			d.drawn++
		}
	}
	fmt.Fprint(d.out, screen)
}

func describeCounts(status v1alpha1.BenchmarkStatus) string {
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
	if status.Phase == v1alpha1.BenchmarkSuspended {
		parts = append(parts, "suspended")
	}
	return strings.Join(parts, ", ")
}

// details has the comparison so far, and what the Benchmark waits for.
func (s State) details() []string {
	var details []string
	if s.SoFar != "" {
		details = append(details, "so far: "+humanize.Printable(s.SoFar))
	}
	if s.Status.Message != "" && !s.HasEnded() {
		details = append(details, "waiting: "+humanize.Printable(s.Status.Message))
	}
	return details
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
