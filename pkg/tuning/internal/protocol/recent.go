package protocol

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/settings"
)

const (
	// longestRecent is in windows. The average over a longer time would hide a neighbour that came near its end.
	longestRecent = 5
	// oldestQuietWindow is in windows too. Only a window shows CPU pressure, and teaches the idle level.
	oldestQuietWindow = 30
)

// recentQuiet is the latest measurement of a quiet node: a window, or else a short run.
// A run that changes no setting needs no new window if the node has stayed as quiet since.
type recentQuiet struct {
	// window is the sample that opened the window.
	window *noise.Sample

	run     *noise.Accumulator
	runPods sets.Set[types.UID]
}

// rememberCleanRun lets a run that has just closed stand for a window, if it can.
func (p *Protocol) rememberCleanRun() {
	followsWindow := p.Clock.Since(p.idle.quietAt) <= oldestQuietWindow*p.IdleWindow
	if followsWindow && !settings.ChangesNode(p.run.NodeTuning) {
		p.idle.recent = &recentQuiet{run: p.run.samples, runPods: p.held.Clone()}
	}
}

// extendRecentQuiet judges the time from the start of the latest measurement until now.
// It returns a result only if that was quiet. Otherwise the windows decide.
func (p *Protocol) extendRecentQuiet() (*idleResult, error) {
	recent := p.idle.recent
	p.idle.recent = nil
	states := p.Pods.snapshot()
	if recent == nil || states.anyLive(recent.runPods) {
		return nil, nil
	}
	sample, err := p.Meter.Sample(nil)
	if err != nil {
		return nil, err
	}
	var result idleResult
	var exceeded []string
	var length time.Duration
	if recent.run == nil {
		length = sample.Time.Sub(recent.window.Time)
		result.noise, exceeded = noise.EvaluateIdle(*recent.window, sample, p.podsWhileIdle(), p.idleLevel.Level(), p.Limits)
	} else {
		recent.run.Add(sample, false)
		length = recent.run.Duration()
		result.noise, exceeded = recent.run.EvaluateAsIdle(states.describe(recent.runPods), p.idleLevel.Level(), p.Limits)
	}
	if len(exceeded) > 0 || length > longestRecent*p.IdleWindow {
		p.Log.V(1).Info("A new idle window is needed", "exceeded", exceeded, "length", length)
		return nil, nil
	}
	return &result, nil
}
