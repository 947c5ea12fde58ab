package protocol

import (
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// A verdict changes only after this many windows in a row say so. The end of
// a pod then does not make a node noisy, nor a pause in a noisy job quiet.
const (
	windowsToNoisy = 3
	windowsToQuiet = 5
)

// shortestWatchWindow bounds the cost of watching a free node.
const shortestWatchWindow = 200 * time.Millisecond

// idleWatch judges a node that runs no benchmark, one window after another.
type idleWatch struct {
	// start is the sample that opened the present window, if one is open.
	start *noise.Sample
	noisy bool
	// dissent counts the latest windows that disagree with noisy.
	dissent int
}

// observe takes a window's result. settled says that it agrees with the verdict.
func (w *idleWatch) observe(noisy bool) (settled bool) {
	w.dissent++
	if noisy == w.noisy || noisy && w.dissent >= windowsToNoisy || !noisy && w.dissent >= windowsToQuiet {
		w.noisy, w.dissent = noisy, 0
	}
	return w.dissent == 0
}

// idleResult is a window that agreed with the watch's verdict.
type idleResult struct {
	noise v1alpha1.Noise
	// excess says what was over its limit. It is empty for a quiet node.
	excess string
}

// watchIdle closes the window if it has lasted long enough, and keeps the Quiet
// condition. It returns a result only if there is a new one.
func (p *Protocol) watchIdle(window time.Duration) (*idleResult, error) {
	start := p.idle.start
	if start != nil && time.Since(start.Time) < window {
		p.wakeBy(start.Time.Add(window))
		return nil, nil
	}
	p.wakeBy(time.Now().Add(window))
	sample, err := p.Meter.Node()
	if err != nil {
		p.idle.start = nil
		return nil, err
	}
	p.idle.start = &sample
	if start == nil {
		return nil, nil
	}
	measured, excesses := noise.Idle(*start, sample, p.Limits)
	idleForeignCPU.Set(measured.ForeignCPUPercent / 100)
	if !p.idle.observe(len(excesses) > 0) {
		return nil, nil
	}
	result := &idleResult{measured, strings.Join(excesses, "; ")}
	// The message has live numbers, so it is written only when the verdict changes.
	if !p.idle.noisy {
		p.setCondition(v1alpha1.ConditionQuiet, true, reasonIdle, "")
	} else if !p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy) {
		p.setCondition(v1alpha1.ConditionQuiet, false, reasonNoisy, result.excess)
	}
	return result, nil
}
