package protocol

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

const heartbeatInterval = time.Minute

// Phase returns the phase of the run in Status, or "" if there is none.
func (p *Protocol) Phase() v1alpha1.RunPhase {
	if p.Status.Run == nil {
		return ""
	}
	return p.Status.Run.Phase
}

func (p *Protocol) underway() bool { return benchnode.Underway(p.Status.Run) }

func (p *Protocol) isRestored() bool { return p.hasReason(v1alpha1.ConditionRestored, reasonAsFound) }

func (p *Protocol) hasReason(conditionType, reason string) bool {
	condition := meta.FindStatusCondition(p.Status.Conditions, conditionType)
	return condition != nil && condition.Reason == reason
}

func (p *Protocol) setCondition(conditionType string, isTrue bool, reason, message string) {
	status := metav1.ConditionFalse
	gauge := 0.0
	if isTrue {
		status = metav1.ConditionTrue
		gauge = 1
	}
	conditions.WithLabelValues(conditionType).Set(gauge)
	changed := meta.SetStatusCondition(&p.Status.Conditions, metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             reason,
		Message:            truncate(message),
		LastTransitionTime: p.timestamp(),
	})
	if changed {
		p.Log.Info("Condition changed", "condition", conditionType, "status", status, "reason", reason, "message", message)
	}
}

func (p *Protocol) renewHeartbeat() {
	if p.Status.Heartbeat == nil || p.Clock.Since(p.Status.Heartbeat.Time) >= heartbeatInterval {
		p.Status.Heartbeat = new(p.timestamp())
		p.noisyMessageIsOld = true
	}
}

// timestamp returns the time in whole seconds, so that Status compares equal to what the API server returns.
func (p *Protocol) timestamp() metav1.Time { return metav1.NewTime(p.Clock.Now()).Rfc3339Copy() }

// truncate keeps a message well inside what the API server accepts.
func truncate(message string) string { return fmt.Sprintf("%.2000s", message) }
