package agent

import (
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/agent/internal/kernel"
)

// The reasons of the conditions, beside v1alpha1.ReasonRestoreFailed.
const (
	reasonIdle    = "Idle"
	reasonNoisy   = "Noisy"
	reasonAsFound = "AsFound"
	reasonTuned   = "Tuned"
)

const (
	heartbeatInterval    = time.Minute
	restoreRetryInterval = time.Second
)

// protocol is the back end's side of a BenchNode: it is given the object, acts
// on the machine, and keeps the status that should be reported. It never calls
// the API server, so nothing there can delay a restore.
type protocol struct {
	tuner      *kernel.Tuner
	meter      *noise.Meter
	pods       *podLog
	limits     noise.Limits
	idleWindow time.Duration
	log        logr.Logger

	status v1alpha1.BenchNodeStatus
	// run is the run that the spec asks for. status.Run outlives it until the node is restored.
	run *run
	// holdID's pods are in held, also those that have been replaced.
	holdID string
	held   sets.Set[types.UID]
	idle   idleWatch

	resumed      bool
	retryRestore time.Time
	// wake is when step must be called next, if nothing changes before.
	wake time.Time
}

// resume takes over the status that an earlier agent left. It touches no setting.
func (p *protocol) resume(node *v1alpha1.BenchNode) {
	p.resumed = true
	previous := node.Status.DeepCopy()
	p.status.Run, p.status.ObservedGeneration = previous.Run, previous.ObservedGeneration
	cause := "the node rebooted"
	if previous.BootID == p.tuner.BootID {
		cause = "the agent restarted"
		p.status.Heartbeat = previous.Heartbeat
		for _, condition := range previous.Conditions {
			if meta.FindStatusCondition(p.status.Conditions, condition.Type) == nil {
				meta.SetStatusCondition(&p.status.Conditions, condition)
			}
		}
		p.idle.noisy = p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy)
	}
	p.withdraw(cause)
	// A run that had not got to Ready has no pod yet, and simply begins again.
	if spec := node.Spec; spec.Run != nil && spec.Hold != nil && !p.underway() && p.status.Run != nil && p.status.Run.ID == spec.Run.ID {
		p.run = &run{Run: *spec.Run, holdID: spec.Hold.ID}
	}
}

// withdraw takes back Ready, ahead of a restore that the spec has not asked for.
func (p *protocol) withdraw(cause string) {
	if p.phase() == v1alpha1.RunReady {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// step does all that is due. A missing BenchNode is passed as an empty one.
func (p *protocol) step(node *v1alpha1.BenchNode) {
	if !p.resumed {
		p.resume(node)
	}
	p.beat()
	p.status.ObservedGeneration = node.Generation
	p.followHold(node.Spec.Hold)
	p.followRun(node.Spec)
	if p.run != nil {
		p.checkSpec(node.Spec)
	}
	if p.run != nil && p.underway() {
		p.advance(node)
	}
	if p.run == nil || !p.run.tuned {
		p.restore()
	}
	if p.run == nil && p.hasReason(v1alpha1.ConditionRestored, reasonAsFound) {
		p.status.Run = nil
	}
	if p.phase() != v1alpha1.RunReady {
		p.pods.forgetDeleted()
	}
	if !p.underway() {
		p.watchFreeNode()
	}
}

func (p *protocol) beat() {
	if p.status.Heartbeat == nil || time.Since(p.status.Heartbeat.Time) >= heartbeatInterval {
		p.status.Heartbeat = new(metav1.Now().Rfc3339Copy())
	}
	p.wake = p.status.Heartbeat.Add(heartbeatInterval)
}

func (p *protocol) followHold(hold *v1alpha1.Hold) {
	if hold == nil {
		hold = &v1alpha1.Hold{}
	}
	if hold.ID != p.holdID || p.held == nil {
		p.holdID, p.held = hold.ID, sets.New[types.UID]()
	}
	for _, pod := range hold.Pods {
		p.held.Insert(pod.UID)
	}
}

// followRun lets go of a run that is no longer asked for, and takes up a new one.
func (p *protocol) followRun(spec v1alpha1.BenchNodeSpec) {
	if p.run != nil && (spec.Run == nil || spec.Run.ID != p.run.ID || p.holdID != p.run.holdID) {
		p.withdraw("the run was called off")
		p.run = nil
	}
	if p.run == nil && spec.Run != nil && spec.Hold != nil {
		p.restore()
		p.run = &run{Run: *spec.Run, holdID: p.holdID}
		p.status.Run = &v1alpha1.RunStatus{ID: spec.Run.ID, Phase: v1alpha1.RunPreparing}
	}
}

// checkSpec ends a run that the spec no longer supports.
func (p *protocol) checkSpec(spec v1alpha1.BenchNodeSpec) {
	var cause string
	switch {
	case !time.Now().Before(spec.Hold.Expires.Time):
		cause = "the hold expired"
	case !equality.Semantic.DeepEqual(spec.Run.NodeTuning, p.run.NodeTuning):
		cause = "the run's settings were edited"
	case spec.Run.Ended && p.underway() && p.phase() != v1alpha1.RunReady:
		cause = "the run ended before the node was ready"
	default:
		p.wakeBy(spec.Hold.Expires.Time)
		return
	}
	p.run.tuned = false
	if p.underway() {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// restore puts the node back, unless it is as found or the last attempt was just now.
func (p *protocol) restore() {
	if p.hasReason(v1alpha1.ConditionRestored, reasonAsFound) {
		p.status.ActiveProfile = "" // A profile may have no settings.
		return
	}
	if time.Now().Before(p.retryRestore) {
		p.wakeBy(p.retryRestore)
		return
	}
	_ = p.restoreNow() // The condition reports it.
}

func (p *protocol) restoreNow() error {
	err := p.tuner.Restore()
	p.status.ActiveProfile, p.status.Machine = "", p.tuner.Machine()
	if err != nil {
		restoreFailures.Inc()
		p.retryRestore = time.Now().Add(restoreRetryInterval)
		p.wakeBy(p.retryRestore)
		p.setCondition(v1alpha1.ConditionRestored, false, v1alpha1.ReasonRestoreFailed, err.Error())
		return fmt.Errorf("restoring the node: %w", err)
	}
	p.setCondition(v1alpha1.ConditionRestored, true, reasonAsFound, "")
	return nil
}

// watchFreeNode keeps the Quiet condition between runs.
func (p *protocol) watchFreeNode() {
	for uid, pod := range p.pods.snapshot() {
		if p.held.Has(uid) && !pod.leaving {
			p.idle.start = nil
			return
		}
	}
	if _, err := p.watchIdle(max(p.idleWindow, shortestWatchWindow)); err != nil {
		p.log.Error(err, "Cannot measure the node")
	}
}

func (p *protocol) phase() v1alpha1.RunPhase {
	if p.status.Run == nil {
		return ""
	}
	return p.status.Run.Phase
}

// underway says that there is a run, in a phase that is not final.
func (p *protocol) underway() bool {
	phase := p.phase()
	return phase == v1alpha1.RunPreparing || phase == v1alpha1.RunNoisy || phase == v1alpha1.RunReady
}

func (p *protocol) wakeBy(t time.Time) {
	if t.Before(p.wake) {
		p.wake = t
	}
}

func (p *protocol) hasReason(kind, reason string) bool {
	condition := meta.FindStatusCondition(p.status.Conditions, kind)
	return condition != nil && condition.Reason == reason
}

func (p *protocol) setCondition(kind string, holds bool, reason, message string) {
	status, value := metav1.ConditionFalse, 0.0
	if holds {
		status, value = metav1.ConditionTrue, 1
	}
	conditions.WithLabelValues(kind).Set(value)
	// The API keeps whole seconds, and the status must compare equal to what it returns.
	condition := metav1.Condition{Type: kind, Status: status, Reason: reason, Message: clip(message), LastTransitionTime: metav1.Now().Rfc3339Copy()}
	if meta.SetStatusCondition(&p.status.Conditions, condition) {
		p.log.Info("Condition changed", "condition", kind, "status", status, "reason", reason, "message", message)
	}
}

// clip keeps a message well inside what the API server takes.
func clip(message string) string { return fmt.Sprintf("%.2000s", message) }
