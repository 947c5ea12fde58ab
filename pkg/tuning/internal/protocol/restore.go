package protocol

import (
	"errors"
	"fmt"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const restoreRetryInterval = time.Second

// Restore puts the node's settings back, unless they are already or an attempt has just failed.
func (p *Protocol) Restore() {
	if p.isRestored() {
		p.Status.ActiveProfile = "" // A profile may have no settings.
		return
	}
	if p.Clock.Now().Before(p.retryRestoreAt) {
		p.wakeBy(p.retryRestoreAt)
		return
	}
	_ = p.RestoreNow() // The Restored condition reports the error.
}

// RestoreNow makes one attempt to put the settings back, whatever Status says.
func (p *Protocol) RestoreNow() error {
	if !p.isRestored() {
		// What was measured under other settings does not hold for the restored node.
		p.idle.discardWindow()
	}
	err := p.Backend.Restore()
	p.Status.ActiveProfile = ""
	p.Status.Machine = p.Backend.Machine()
	if errors.Is(err, ErrPending) {
		p.wakeBy(p.Clock.Now().Add(pendingInterval))
		p.setCondition(v1alpha1.ConditionRestored, false, reasonRestoring, err.Error())
		return err
	}
	if err != nil {
		restoreFailures.Inc()
		p.retryRestoreAt = p.Clock.Now().Add(restoreRetryInterval)
		p.wakeBy(p.retryRestoreAt)
		p.setCondition(v1alpha1.ConditionRestored, false, v1alpha1.ReasonRestoreFailed, err.Error())
		return fmt.Errorf("restoring the node: %w", err)
	}
	p.setCondition(v1alpha1.ConditionRestored, true, reasonAsFound, "")
	return nil
}

// Shutdown restores the node for a back end that stops. A run that was not yet Ready is dropped:
// the next back end begins it again, and if none comes the node can be released.
func (p *Protocol) Shutdown() error {
	if err := p.RestoreNow(); err != nil {
		return err
	}
	if p.underway() {
		p.Status.Run = nil
		p.run = nil
	}
	return nil
}
