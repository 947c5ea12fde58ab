// Package protocol is the back ends' side of a BenchNode: the state machine of
// a run, from Preparing to restored. It never calls the API server itself.
package protocol

import (
	"errors"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/usage"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ErrPending is a Backend's answer while it waits for another controller. It is asked again after pendingInterval.
var ErrPending = errors.New("not done yet")

// ErrUnavailable marks a Backend's error that says nothing about the settings. The run is then begun again.
var ErrUnavailable = errors.New("the API server could not be used")

const pendingInterval = 200 * time.Millisecond

// Backend changes one node's settings.
type Backend interface {
	// Apply returns nil once the settings are in effect. After an error other than ErrPending, Restore follows.
	Apply(v1alpha1.Run) error
	// ReadBack returns what it can see of the applied settings.
	ReadBack() ReadBack
	// Restore returns nil once the node has its original settings, whoever changed them.
	Restore() error
	// Machine describes the CPU, if it can.
	Machine() v1alpha1.Machine
}

// ReadBack is what has become of a run's settings.
type ReadBack struct {
	Values v1alpha1.Settings
	// Skipped names the optional settings that the node lacks.
	Skipped []string
	// Warnings has a sentence for each value that the kernel rounded.
	Warnings []string
	// Drifted has a sentence for each setting that has changed.
	Drifted []string
}

// Meter reads the kernel's counters, as noise.Meter does.
type Meter interface {
	Sample(held sets.Set[types.UID]) (noise.Sample, error)
	Containers(held sets.Set[types.UID]) noise.Sample
}

// Protocol is given a BenchNode, acts through a Backend, and keeps the status
// that should be reported. It is not safe for concurrent use.
type Protocol struct {
	Backend Backend
	// Meter and Usage are nil where the node cannot be measured.
	Meter      Meter
	Usage      *usage.Recorder
	Pods       *PodTracker
	Limits     noise.Limits
	IdleWindow time.Duration
	Clock      clock.PassiveClock
	Log        logr.Logger

	// Status starts with the back end's name and the boot ID.
	Status v1alpha1.BenchNodeStatus
	// Resumed is true once Status has taken over from the stored one.
	Resumed bool
	// NextStep is when Step must be called again, if nothing changes before.
	NextStep time.Time

	// run is the run that the spec asks for. Status.Run outlives it until the node is restored.
	run    *run
	holdID string
	// held has the pods of the hold, also those that have been replaced.
	held      sets.Set[types.UID]
	idle      idleCheck
	idleLevel noise.LevelTracker
	// noisyMessageIsOld lets the Quiet condition's message be written again.
	noisyMessageIsOld bool
	retryRestoreAt    time.Time
}

// Resume takes over the status that an earlier back end left. It changes no setting.
func (p *Protocol) Resume(bench *v1alpha1.BenchNode) {
	p.Resumed = true
	previous := bench.Status.DeepCopy()
	p.Status.Run = previous.Run
	p.Status.ObservedGeneration = previous.ObservedGeneration
	if previous.BootID == p.Status.BootID {
		p.inheritFromSameBoot(previous)
		p.InterruptIfReady("the agent restarted")
	} else {
		p.InterruptIfReady("the node rebooted")
	}
	// A run that is over stays over. One that had not got to Ready has no pod yet, and begins again.
	spec := bench.Spec
	hasFinalPhase := p.Status.Run != nil && !p.underway()
	if hasFinalPhase && spec.Run != nil && spec.Hold != nil && spec.Run.ID == p.Status.Run.ID {
		p.run = &run{Run: *spec.Run, holdID: spec.Hold.ID}
	}
}

func (p *Protocol) inheritFromSameBoot(previous *v1alpha1.BenchNodeStatus) {
	p.Status.Heartbeat = previous.Heartbeat
	for _, condition := range previous.Conditions {
		if meta.FindStatusCondition(p.Status.Conditions, condition.Type) == nil {
			meta.SetStatusCondition(&p.Status.Conditions, condition)
		}
	}
	if p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy) {
		p.idle.noisyWindows = windowsToNoisy
	}
}

// InterruptIfReady ends a Ready run. Call it before a restore that the spec has not asked for.
func (p *Protocol) InterruptIfReady(cause string) {
	if p.Phase() == v1alpha1.RunReady {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// Step does all that is due, and sets NextStep. A missing BenchNode is passed as an empty one.
func (p *Protocol) Step(bench *v1alpha1.BenchNode) {
	if !p.Resumed {
		p.Resume(bench)
	}
	p.renewHeartbeat()
	p.NextStep = p.Status.Heartbeat.Add(heartbeatInterval)
	p.Status.ObservedGeneration = bench.Generation
	p.syncHold(bench.Spec.Hold)
	p.syncRun(bench.Spec)
	if p.run != nil {
		p.checkSpec(bench.Spec)
	}
	p.followUsage()
	if p.run != nil && p.underway() {
		p.advance(bench)
	}
	if p.run == nil || p.run.settings == notApplied {
		p.Restore()
	}
	if p.run == nil && p.isRestored() {
		p.Status.Run = nil
	}
	if p.Phase() != v1alpha1.RunReady {
		p.Pods.forgetDeleted()
	}
	if !p.underway() && p.Meter != nil {
		p.measureFreeNode()
	}
}

// syncHold adds the hold's pods to held, which starts empty for each new hold.
func (p *Protocol) syncHold(hold *v1alpha1.Hold) {
	if hold == nil {
		hold = &v1alpha1.Hold{}
	}
	if hold.ID != p.holdID || p.held == nil {
		p.holdID = hold.ID
		p.held = sets.New[types.UID]()
	}
	for _, pod := range hold.Pods {
		p.held.Insert(pod.UID)
	}
}

// syncRun drops a run that the spec no longer has, and begins a new one.
func (p *Protocol) syncRun(spec v1alpha1.BenchNodeSpec) {
	if p.run != nil && !p.run.matches(spec.Run, p.holdID) {
		p.InterruptIfReady("the run was canceled")
		p.run = nil
	}
	// A pod that shares the node's namespaces has joined the run, so the node must get those settings too.
	if p.run != nil && p.underway() && !slices.Equal(p.run.PodSettings, spec.Run.PodSettings) {
		p.run.PodSettings = spec.Run.PodSettings
		p.run.settings = notApplied
		p.Status.Run = &v1alpha1.RunStatus{ID: spec.Run.ID, Phase: v1alpha1.RunPreparing}
	}
	if p.run == nil && spec.Run != nil && spec.Hold != nil {
		p.Restore()
		p.run = &run{Run: *spec.Run, holdID: p.holdID}
		p.Status.Run = &v1alpha1.RunStatus{ID: spec.Run.ID, Phase: v1alpha1.RunPreparing}
	}
}

// checkSpec interrupts a run that cannot go on under the spec, and has its settings restored.
func (p *Protocol) checkSpec(spec v1alpha1.BenchNodeSpec) {
	var cause string
	switch {
	case !p.Clock.Now().Before(spec.Hold.Expires.Time):
		cause = "the hold expired"
	case !equality.Semantic.DeepEqual(spec.Run.NodeTuning, p.run.NodeTuning):
		cause = "the run's settings were edited"
	case spec.Run.Ended && p.underway() && p.Phase() != v1alpha1.RunReady:
		cause = "the run ended before the node was ready"
	default:
		p.wakeBy(spec.Hold.Expires.Time)
		return
	}
	p.run.settings = notApplied
	if p.underway() {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// wakeBy moves NextStep to t if that is earlier.
func (p *Protocol) wakeBy(t time.Time) {
	if t.Before(p.NextStep) {
		p.NextStep = t
	}
}
