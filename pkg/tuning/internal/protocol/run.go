package protocol

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// sampleInterval is short because a container's counters vanish with it.
	sampleInterval = 250 * time.Millisecond
	// readBackInterval catches a setting that is changed, and changed back before the run ends.
	readBackInterval = time.Second
	// maxDisturbances is the API's limit.
	maxDisturbances = 16
)

// run is one run of one hold.
type run struct {
	v1alpha1.Run
	holdID string
	// tuned is true while the node should have the run's settings.
	tuned bool
	// applying is true while the back end is on its way there.
	applying bool

	// The rest is set at Ready.
	samples           *noise.Accumulator
	podsAtStart       pods
	sampled, readBack time.Time
}

// advance takes a run that is underway as far as it can go now.
func (p *Protocol) advance(node *v1alpha1.BenchNode) {
	if p.Phase() == v1alpha1.RunReady {
		if p.Meter == nil {
			p.observeSettings(node.Spec.Run.Ended)
		} else {
			p.observeRun(node.Spec)
		}
		return
	}
	// Nothing is written until the stored status shows the run underway. From then on,
	// whenever we die, nobody takes the node for restored.
	if stored := node.Status.Run; !p.run.tuned && benchnode.Underway(stored) && stored.ID == p.run.ID {
		p.apply()
	}
	if p.run.tuned && p.Meter == nil {
		p.Status.Run.Phase, p.Status.Run.Message = v1alpha1.RunReady, ""
	} else if p.run.tuned {
		p.checkIdle()
	}
}

func (p *Protocol) apply() {
	if !p.run.applying {
		if err := p.RestoreNow(); errors.Is(err, ErrPending) {
			return
		} else if err != nil {
			p.finish(v1alpha1.RunFailed, err.Error())
			return
		}
	}
	err := p.Backend.Apply(p.run.NodeTuning)
	if len(p.run.Settings) > 0 || p.run.TunedProfile != "" {
		p.setCondition(v1alpha1.ConditionRestored, false, reasonTuned, "")
	}
	if p.run.applying = errors.Is(err, ErrPending); p.run.applying {
		p.Status.Run.Message = clip(err.Error())
		p.wakeBy(time.Now().Add(pendingInterval))
		return
	}
	if err != nil {
		applyFailures.Inc()
		p.finish(v1alpha1.RunFailed, err.Error())
		return
	}
	p.run.tuned, p.idle.start = true, nil
	p.Status.ActiveProfile, p.Status.Machine = p.run.Profile, p.Backend.Machine()
	p.Status.Run.CachesDropped = p.run.DropCaches
}

// checkIdle makes the run Ready after a quiet window that began with the settings in place.
func (p *Protocol) checkIdle() {
	result, err := p.watchIdle(p.IdleWindow)
	if err != nil {
		p.finish(v1alpha1.RunFailed, "cannot measure the node: "+err.Error())
		return
	}
	status := p.Status.Run
	if result == nil || result.excess != "" && status.Phase == v1alpha1.RunNoisy {
		return
	}
	status.Noise, status.Message = &result.noise, result.excess
	if result.excess != "" {
		status.Phase = v1alpha1.RunNoisy
		return
	}
	var drifted []string
	if status.Settings, drifted = p.Backend.ReadBack(); len(drifted) > 0 {
		// What undoes a setting this soon would do so at each new try.
		p.finish(v1alpha1.RunFailed, strings.Join(drifted, "; "))
		return
	}
	first, err := p.Meter.Pods(p.held)
	if err != nil {
		p.finish(v1alpha1.RunFailed, "cannot measure the node: "+err.Error())
		return
	}
	p.run.samples, p.run.podsAtStart = noise.NewAccumulator(first), p.Pods.snapshot()
	p.run.sampled, p.run.readBack, p.idle.start = first.Time, first.Time, nil
	p.wakeBy(first.Time.Add(sampleInterval))
	status.Phase = v1alpha1.RunReady
	p.Log.Info("Ready", "run", status.ID, "settings", status.Settings)
}

// observeRun samples a Ready run, and closes it once it has ended.
func (p *Protocol) observeRun(spec v1alpha1.BenchNodeSpec) {
	r, status, ended := p.run, p.Status.Run, spec.Run.Ended
	if due := r.sampled.Add(sampleInterval); !ended && time.Now().Before(due) {
		p.wakeBy(due)
		return
	}
	sample, err := p.Meter.Pods(p.held)
	if err != nil {
		p.finish(v1alpha1.RunInterrupted, "cannot measure the node: "+err.Error())
		return
	}
	pods := p.Pods.snapshot()
	r.samples.Add(sample, pods.allStarted(p.held))
	r.sampled = sample.Time
	p.wakeBy(r.sampled.Add(sampleInterval))

	var drifted []string
	if ended || time.Since(r.readBack) >= readBackInterval {
		status.Settings, drifted = p.Backend.ReadBack()
		r.readBack = sample.Time
	}
	switch {
	case ended:
		measured, excesses := r.samples.Judge(p.held, p.Limits)
		all := slices.Concat(excesses, drifted, pods.intruders(r.podsAtStart, p.held, spec.Hold.Since.Time))
		status.Noise, status.Disturbances = &measured, all[:min(len(all), maxDisturbances)]
		p.finish(v1alpha1.RunClosed, "")
	case len(drifted) > 0:
		// The run is lost, and none of its pods that still wait may be bound.
		p.finish(v1alpha1.RunInterrupted, strings.Join(drifted, "; "))
	}
}

// observeSettings follows a Ready run whose noise cannot be measured.
func (p *Protocol) observeSettings(ended bool) {
	var drifted []string
	if p.Status.Run.Settings, drifted = p.Backend.ReadBack(); len(drifted) > 0 {
		p.finish(v1alpha1.RunInterrupted, strings.Join(drifted, "; "))
	} else if ended {
		p.finish(v1alpha1.RunClosed, "")
	}
}

// finish gives the run its final phase. Only a Closed run keeps its settings.
func (p *Protocol) finish(phase v1alpha1.RunPhase, message string) {
	status := p.Status.Run
	status.Phase, status.Message = phase, clip(message)
	result := string(phase)
	switch {
	case len(status.Disturbances) > 0:
		result = "Disturbed"
	case phase == v1alpha1.RunClosed:
		result = "Clean"
	case p.run != nil:
		p.run.tuned = false
	}
	finishedRuns.WithLabelValues(result).Inc()
	p.Log.Info("Run ended", "run", status.ID, "result", result, "message", message, "disturbances", status.Disturbances)
}
