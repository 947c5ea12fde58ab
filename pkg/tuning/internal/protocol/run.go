package protocol

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// sampleInterval is short because a container's counters vanish with it.
	sampleInterval = 250 * time.Millisecond
	// checkInterval is for reading the whole node, which itself takes CPU time from the benchmark.
	// It also catches a setting that is changed, and changed back before the run ends.
	checkInterval = time.Second
	// maxDisturbances is the API's limit.
	maxDisturbances = 16
)

// settingsState is whether the node should have a run's settings.
type settingsState int

const (
	// notApplied is the state before Apply, and again once the settings are to be restored.
	notApplied settingsState = iota
	// applying lasts while Apply returns ErrPending.
	applying
	applied
)

// run is one run of one hold.
type run struct {
	v1alpha1.Run
	holdID   string
	settings settingsState

	// The rest is set at Ready.
	samples     *noise.Accumulator
	podsAtStart podStates
	lastSample  time.Time
	lastCheck   time.Time
	// wasRunning is whether the held pods had all started at lastCheck.
	wasRunning bool
}

func (r *run) matches(spec *v1alpha1.Run, holdID string) bool {
	return spec != nil && spec.ID == r.ID && holdID == r.holdID
}

// advance takes a run that is underway as far as it can go now.
func (p *Protocol) advance(bench *v1alpha1.BenchNode) {
	switch {
	case p.Phase() != v1alpha1.RunReady:
		p.prepare(bench.Status.Run)
	case p.Meter == nil:
		p.observeSettings(bench.Spec.Run.Ended)
	default:
		p.observeRun(bench.Spec)
	}
}

// prepare takes a run towards Ready. stored is the run's status as the API server has it.
func (p *Protocol) prepare(stored *v1alpha1.RunStatus) {
	// No setting is changed until the stored status shows the run underway. From then on,
	// whenever this process dies, nobody takes the node for restored.
	announced := benchnode.Underway(stored) && stored.ID == p.run.ID
	if announced && p.run.settings != applied {
		p.apply()
	}
	if p.run.settings != applied {
		return
	}
	if p.Meter != nil {
		p.awaitIdle()
		return
	}
	p.Status.Run.Phase = v1alpha1.RunReady
	p.Status.Run.Message = ""
}

// apply restores the node and then gives it the run's settings. Either step may be pending.
func (p *Protocol) apply() {
	if p.run.settings == notApplied {
		err := p.RestoreNow()
		if errors.Is(err, ErrPending) {
			return
		}
		if err != nil {
			p.finish(phaseAfter(err), err.Error())
			return
		}
	}
	err := p.Backend.Apply(p.run.Run)
	if len(p.run.Settings) > 0 || p.run.TunedProfile != "" {
		p.setCondition(v1alpha1.ConditionRestored, false, reasonTuned, "")
	}
	if errors.Is(err, ErrPending) {
		p.run.settings = applying
		p.Status.Run.Message = truncate(err.Error())
		p.wakeBy(p.Clock.Now().Add(pendingInterval))
		return
	}
	if err != nil {
		applyFailures.Inc()
		p.finish(phaseAfter(err), err.Error())
		return
	}
	p.run.settings = applied
	if settings.ChangesNode(p.run.NodeTuning) {
		// The window that makes the run Ready must begin with the settings in place.
		p.idle.discardWindow()
	}
	p.Status.ActiveProfile = p.run.Profile
	p.Status.Machine = p.Backend.Machine()
	p.Status.Run.CachesDropped = p.run.DropCaches
}

// phaseAfter returns the phase of a run whose Backend has returned an error.
func phaseAfter(err error) v1alpha1.RunPhase {
	if errors.Is(err, ErrUnavailable) {
		return v1alpha1.RunInterrupted
	}
	return v1alpha1.RunFailed
}

// awaitIdle makes the run Noisy or Ready once the idle check has decided.
func (p *Protocol) awaitIdle() {
	result, err := p.extendRecentQuiet()
	if result == nil && err == nil {
		result, err = p.measureIdle(p.IdleWindow)
	}
	if err != nil {
		p.finish(v1alpha1.RunFailed, cannotMeasure(err))
		return
	}
	status := p.Status.Run
	// A run that stays Noisy keeps its message, or each window would be a write to the API server.
	if result == nil || (!result.quiet() && status.Phase == v1alpha1.RunNoisy) {
		return
	}
	status.Noise = &result.noise
	status.Message = result.exceeded
	if result.quiet() {
		p.becomeReady()
	} else {
		status.Phase = v1alpha1.RunNoisy
	}
}

func (p *Protocol) becomeReady() {
	if drifted := p.readBack(); len(drifted) > 0 {
		// This is a failure and not an interruption: what undoes a setting this soon would do so at each new try.
		p.finish(v1alpha1.RunFailed, strings.Join(drifted, "; "))
		return
	}
	first, err := p.Meter.Sample(p.held)
	if err != nil {
		p.finish(v1alpha1.RunFailed, cannotMeasure(err))
		return
	}
	p.idle.suspend()
	// A run that was prepared again for a further pod keeps the noise that its earlier pods have met.
	if p.run.samples == nil {
		p.run.samples = noise.NewAccumulator(first)
		p.run.podsAtStart = p.Pods.snapshot()
	}
	p.run.lastSample = first.Time
	p.run.lastCheck = first.Time
	p.wakeBy(first.Time.Add(sampleInterval))
	p.Status.Run.Phase = v1alpha1.RunReady
	p.Log.Info("Ready", "run", p.run.ID, "settings", p.Status.Run.Settings)
}

// observeRun samples a Ready run whenever that is due.
func (p *Protocol) observeRun(spec v1alpha1.BenchNodeSpec) {
	now := p.Clock.Now()
	if due := p.run.lastSample.Add(sampleInterval); !spec.Run.Ended && now.Before(due) {
		p.wakeBy(due)
		return
	}
	p.run.lastSample = now
	p.wakeBy(now.Add(sampleInterval))
	pods := p.Pods.snapshot()
	startedOrStopped := pods.allStarted(p.held) != p.run.wasRunning
	if spec.Run.Ended || startedOrStopped || now.Sub(p.run.lastCheck) >= checkInterval {
		p.checkRun(spec, pods)
	} else {
		p.run.samples.AddContainers(p.Meter.Containers(p.held))
	}
}

// checkRun reads the whole node and its settings, and closes the run once it has ended.
func (p *Protocol) checkRun(spec v1alpha1.BenchNodeSpec, pods podStates) {
	sample, err := p.Meter.Sample(p.held)
	if err != nil {
		p.finish(v1alpha1.RunInterrupted, cannotMeasure(err))
		return
	}
	p.run.lastCheck = p.run.lastSample
	p.run.wasRunning = pods.allStarted(p.held)
	p.run.samples.Add(sample, p.run.wasRunning)
	drifted := p.readBack()
	switch {
	case spec.Run.Ended:
		measured, exceeded := p.run.samples.Evaluate(pods.describe(p.held), p.idleLevel.Level(), p.Limits)
		arrivals := pods.foreignArrivals(p.run.podsAtStart, p.held, spec.Hold.Since.Time, p.Limits)
		disturbances := slices.Concat(exceeded, drifted, arrivals)
		p.Status.Run.Noise = &measured
		p.Status.Run.Containers = p.run.samples.ContainerTimes()
		p.reportUsage()
		p.Status.Run.Disturbances = disturbances[:min(len(disturbances), maxDisturbances)]
		p.finish(v1alpha1.RunClosed, "")
		if len(disturbances) == 0 {
			p.rememberCleanRun()
		}
	case len(drifted) > 0:
		// The run is lost, and none of its pods that still wait may be bound.
		p.finish(v1alpha1.RunInterrupted, strings.Join(drifted, "; "))
	}
}

// observeSettings follows a Ready run whose noise cannot be measured.
func (p *Protocol) observeSettings(ended bool) {
	if drifted := p.readBack(); len(drifted) > 0 {
		p.finish(v1alpha1.RunInterrupted, strings.Join(drifted, "; "))
	} else if ended {
		p.finish(v1alpha1.RunClosed, "")
	}
}

// readBack records the settings' present values, and returns a sentence for each that has changed.
func (p *Protocol) readBack() []string {
	read := p.Backend.ReadBack()
	p.Status.Run.Settings = read.Values
	p.Status.Run.SkippedSettings = read.Skipped
	p.Status.Run.SettingWarnings = slices.Concat(read.Warnings, settings.Warnings(p.run.NodeTuning))
	return read.Drifted
}

func cannotMeasure(err error) string { return "cannot measure the node: " + err.Error() }

// finish gives the run its final phase. Only a Closed run keeps its settings.
func (p *Protocol) finish(phase v1alpha1.RunPhase, message string) {
	status := p.Status.Run
	status.Phase = phase
	status.Message = truncate(message)
	if phase != v1alpha1.RunClosed && p.run != nil {
		p.run.settings = notApplied
	}
	result := resultOf(status)
	finishedRuns.WithLabelValues(result).Inc()
	p.Log.Info("Run ended", "run", status.ID, "result", result, "message", message, "disturbances", status.Disturbances)
}

// resultOf returns the label under which a finished run is counted.
func resultOf(status *v1alpha1.RunStatus) string {
	switch {
	case len(status.Disturbances) > 0:
		return "Disturbed"
	case status.Phase == v1alpha1.RunClosed:
		return "Clean"
	default:
		return string(status.Phase)
	}
}
