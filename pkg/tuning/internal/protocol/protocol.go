// Package protocol is the back ends' side of a BenchNode: the state machine of
// a run, from Preparing to restored. It never calls the API server itself.
package protocol

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The reasons of the conditions, beside v1alpha1.ReasonRestoreFailed.
const (
	reasonIdle      = "Idle"
	reasonNoisy     = "Noisy"
	reasonAsFound   = "AsFound"
	reasonTuned     = "Tuned"
	reasonRestoring = "Restoring"
)

const (
	heartbeatInterval    = time.Minute
	restoreRetryInterval = time.Second
	pendingInterval      = 200 * time.Millisecond
)

// ErrPending is a back end's answer while it waits for someone else. It is asked again soon.
var ErrPending = errors.New("not done yet")

// Backend changes one node's settings.
type Backend interface {
	// Apply returns nil once the settings are in effect. After an error other than ErrPending, Restore follows.
	Apply(v1alpha1.NodeTuning) error
	// ReadBack returns the applied settings' values, if it can see them, and a sentence for each loss.
	ReadBack() (values v1alpha1.Settings, drifted []string)
	// Restore returns nil once the node is as found, whoever applied the settings.
	Restore() error
	// Machine describes the CPU, if it can.
	Machine() v1alpha1.Machine
}

// Protocol is given a BenchNode, acts through a Backend, and keeps the status
// that should be reported. It is not safe for concurrent use.
type Protocol struct {
	Backend Backend
	// Meter is nil where noise cannot be measured.
	Meter      *noise.Meter
	Pods       *PodLog
	Limits     noise.Limits
	IdleWindow time.Duration
	Log        logr.Logger

	// Status starts with the back end's name and the boot ID.
	Status v1alpha1.BenchNodeStatus
	// Resumed is true once Status has taken over from the stored one.
	Resumed bool
	// Wake is when Step must be called next, if nothing changes before.
	Wake time.Time

	// run is the run that the spec asks for. status.Run outlives it until the node is restored.
	run *run
	// holdID's pods are in held, also those that have been replaced.
	holdID string
	held   sets.Set[types.UID]
	idle   idleWatch

	retryRestore time.Time
}

// Resume takes over the status that an earlier agent left. It touches no setting.
func (p *Protocol) Resume(node *v1alpha1.BenchNode) {
	p.Resumed = true
	previous := node.Status.DeepCopy()
	p.Status.Run, p.Status.ObservedGeneration = previous.Run, previous.ObservedGeneration
	cause := "the node rebooted"
	if previous.BootID == p.Status.BootID {
		cause = "the agent restarted"
		p.Status.Heartbeat = previous.Heartbeat
		for _, condition := range previous.Conditions {
			if meta.FindStatusCondition(p.Status.Conditions, condition.Type) == nil {
				meta.SetStatusCondition(&p.Status.Conditions, condition)
			}
		}
		p.idle.noisy = p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy)
	}
	p.Withdraw(cause)
	// A run that had not got to Ready has no pod yet, and simply begins again.
	if spec := node.Spec; spec.Run != nil && spec.Hold != nil && !p.underway() && p.Status.Run != nil && p.Status.Run.ID == spec.Run.ID {
		p.run = &run{Run: *spec.Run, holdID: spec.Hold.ID}
	}
}

// Withdraw takes back Ready, ahead of a restore that the spec has not asked for.
func (p *Protocol) Withdraw(cause string) {
	if p.Phase() == v1alpha1.RunReady {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// Leave restores the node for a back end that stops. A run that was not yet
// Ready is dropped: the next back end begins it again, and if none comes the node can be released.
func (p *Protocol) Leave() error {
	err := p.RestoreNow()
	if err == nil && p.underway() {
		p.Status.Run, p.run = nil, nil
	}
	return err
}

// Step does all that is due. A missing BenchNode is passed as an empty one.
func (p *Protocol) Step(node *v1alpha1.BenchNode) {
	if !p.Resumed {
		p.Resume(node)
	}
	p.beat()
	p.Status.ObservedGeneration = node.Generation
	p.followHold(node.Spec.Hold)
	p.followRun(node.Spec)
	if p.run != nil {
		p.checkSpec(node.Spec)
	}
	if p.run != nil && p.underway() {
		p.advance(node)
	}
	if p.run == nil || !p.run.tuned && !p.run.applying {
		p.Restore()
	}
	if p.run == nil && p.hasReason(v1alpha1.ConditionRestored, reasonAsFound) {
		p.Status.Run = nil
	}
	if p.Phase() != v1alpha1.RunReady {
		p.Pods.forgetDeleted()
	}
	if !p.underway() && p.Meter != nil {
		p.watchFreeNode()
	}
}

func (p *Protocol) beat() {
	if p.Status.Heartbeat == nil || time.Since(p.Status.Heartbeat.Time) >= heartbeatInterval {
		p.Status.Heartbeat = new(metav1.Now().Rfc3339Copy())
	}
	p.Wake = p.Status.Heartbeat.Add(heartbeatInterval)
}

func (p *Protocol) followHold(hold *v1alpha1.Hold) {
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
func (p *Protocol) followRun(spec v1alpha1.BenchNodeSpec) {
	if p.run != nil && (spec.Run == nil || spec.Run.ID != p.run.ID || p.holdID != p.run.holdID) {
		p.Withdraw("the run was called off")
		p.run = nil
	}
	if p.run == nil && spec.Run != nil && spec.Hold != nil {
		p.Restore()
		p.run = &run{Run: *spec.Run, holdID: p.holdID}
		p.Status.Run = &v1alpha1.RunStatus{ID: spec.Run.ID, Phase: v1alpha1.RunPreparing}
	}
}

// checkSpec ends a run that the spec no longer supports.
func (p *Protocol) checkSpec(spec v1alpha1.BenchNodeSpec) {
	var cause string
	switch {
	case !time.Now().Before(spec.Hold.Expires.Time):
		cause = "the hold expired"
	case !equality.Semantic.DeepEqual(spec.Run.NodeTuning, p.run.NodeTuning):
		cause = "the run's settings were edited"
	case spec.Run.Ended && p.underway() && p.Phase() != v1alpha1.RunReady:
		cause = "the run ended before the node was ready"
	default:
		p.wakeBy(spec.Hold.Expires.Time)
		return
	}
	p.run.tuned, p.run.applying = false, false
	if p.underway() {
		p.finish(v1alpha1.RunInterrupted, cause)
	}
}

// Restore puts the node back, unless it is as found or the last attempt was just now.
func (p *Protocol) Restore() {
	if p.hasReason(v1alpha1.ConditionRestored, reasonAsFound) {
		p.Status.ActiveProfile = "" // A profile may have no settings.
		return
	}
	if time.Now().Before(p.retryRestore) {
		p.wakeBy(p.retryRestore)
		return
	}
	_ = p.RestoreNow() // The condition reports it.
}

// RestoreNow makes an attempt, whatever the status says.
func (p *Protocol) RestoreNow() error {
	err := p.Backend.Restore()
	p.Status.ActiveProfile, p.Status.Machine = "", p.Backend.Machine()
	if errors.Is(err, ErrPending) {
		p.wakeBy(time.Now().Add(pendingInterval))
		p.setCondition(v1alpha1.ConditionRestored, false, reasonRestoring, err.Error())
		return err
	}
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
func (p *Protocol) watchFreeNode() {
	for uid, pod := range p.Pods.snapshot() {
		if p.held.Has(uid) && !pod.leaving {
			p.idle.start = nil
			return
		}
	}
	if _, err := p.watchIdle(max(p.IdleWindow, shortestWatchWindow)); err != nil {
		p.Log.Error(err, "Cannot measure the node")
	}
}

// Phase is empty without a run.
func (p *Protocol) Phase() v1alpha1.RunPhase {
	if p.Status.Run == nil {
		return ""
	}
	return p.Status.Run.Phase
}

func (p *Protocol) underway() bool { return benchnode.Underway(p.Status.Run) }

func (p *Protocol) wakeBy(t time.Time) {
	if t.Before(p.Wake) {
		p.Wake = t
	}
}

func (p *Protocol) hasReason(kind, reason string) bool {
	condition := meta.FindStatusCondition(p.Status.Conditions, kind)
	return condition != nil && condition.Reason == reason
}

func (p *Protocol) setCondition(kind string, holds bool, reason, message string) {
	status, value := metav1.ConditionFalse, 0.0
	if holds {
		status, value = metav1.ConditionTrue, 1
	}
	conditions.WithLabelValues(kind).Set(value)
	// The API keeps whole seconds, and the status must compare equal to what it returns.
	condition := metav1.Condition{Type: kind, Status: status, Reason: reason, Message: clip(message), LastTransitionTime: metav1.Now().Rfc3339Copy()}
	if meta.SetStatusCondition(&p.Status.Conditions, condition) {
		p.Log.Info("Condition changed", "condition", kind, "status", status, "reason", reason, "message", message)
	}
}

// clip keeps a message well inside what the API server takes.
func clip(message string) string { return fmt.Sprintf("%.2000s", message) }
