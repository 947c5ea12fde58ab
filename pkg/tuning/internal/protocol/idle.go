package protocol

import (
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// windowsToNoisy is how many noisy windows make a node noisy, unless it is found quiet in between.
	windowsToNoisy = 3
	// windowsToQuiet is how many quiet windows in a row make any node quiet.
	windowsToQuiet = 5
	// shortestFreeWindow bounds the cost of measuring a free node.
	shortestFreeWindow = 200 * time.Millisecond
)

// idleCheck decides whether a node that runs no benchmark is quiet or noisy, one window after another.
//
// One noisy window does not make a node noisy, since the end of a pod causes one. Nor does one quiet
// window make it quiet, since it may be a pause between a neighbour's bursts: the average since the
// node was last found quiet must be within the limits too. Between the two the check is undecided.
type idleCheck struct {
	// windowStart is the sample that opened the present window, or nil if none is open.
	windowStart *noise.Sample
	// lastQuiet is the sample at which the node was last found quiet, or at which measuring began.
	lastQuiet *noise.Sample
	// noisyWindows counts since the node was last found quiet.
	noisyWindows int
	quietInARow  int
	// afterRun is true from a run until the next quiet window. That noise is the run's pods being removed.
	afterRun bool
}

// idleResult is a window that decided the check.
type idleResult struct {
	noise v1alpha1.Noise
	// exceeded says what was over its limit. It is empty for a quiet node.
	exceeded string
}

func (r *idleResult) quiet() bool { return r.exceeded == "" }

func (c *idleCheck) isNoisy() bool { return c.noisyWindows >= windowsToNoisy }

// suspend stops measuring while a run has the node. A node that was found noisy stays so.
func (c *idleCheck) suspend() {
	suspended := idleCheck{afterRun: true}
	if c.isNoisy() {
		suspended.noisyWindows = c.noisyWindows
	}
	*c = suspended
}

// discardWindow drops the open window. Its time still counts towards the average, but breaks a row of quiet windows.
func (c *idleCheck) discardWindow() {
	c.windowStart = nil
	c.quietInARow = 0
}

// observe closes the open window at the sample and opens the next. It returns nil unless that decides the check.
func (c *idleCheck) observe(sample noise.Sample, limits noise.Limits) *idleResult {
	start := c.windowStart
	c.windowStart = &sample
	if c.lastQuiet == nil {
		c.lastQuiet = &sample
	}
	if start == nil {
		return nil
	}
	measured, exceeded := noise.EvaluateIdle(*start, sample, limits)
	idleForeignCPU.Set(measured.ForeignCPUPercent / 100)
	if len(exceeded) > 0 {
		c.noisyWindows++
		c.quietInARow = 0
		if !c.isNoisy() {
			return nil
		}
		return &idleResult{noise: measured, exceeded: strings.Join(exceeded, "; ")}
	}
	c.quietInARow++
	if !c.quietWindowSuffices(sample, limits) {
		return nil
	}
	*c = idleCheck{windowStart: &sample, lastQuiet: &sample}
	return &idleResult{noise: measured}
}

// quietWindowSuffices reports whether the quiet window that ends at the sample makes the node quiet.
func (c *idleCheck) quietWindowSuffices(sample noise.Sample, limits noise.Limits) bool {
	switch {
	case c.quietInARow >= windowsToQuiet:
		return true
	case c.isNoisy():
		return false
	case c.afterRun:
		return true
	}
	_, exceededOnAverage := noise.EvaluateIdle(*c.lastQuiet, sample, limits)
	return len(exceededOnAverage) == 0
}

// measureIdle closes the window if it has lasted long enough, and updates the Quiet condition.
// It returns a result only if that window decided the check.
func (p *Protocol) measureIdle(window time.Duration) (*idleResult, error) {
	if start := p.idle.windowStart; start != nil && p.Clock.Since(start.Time) < window {
		p.wakeBy(start.Time.Add(window))
		return nil, nil
	}
	p.wakeBy(p.Clock.Now().Add(window))
	sample, err := p.Meter.Node()
	if err != nil {
		p.idle.discardWindow()
		return nil, err
	}
	result := p.idle.observe(sample, p.Limits)
	switch {
	case result == nil:
	case result.quiet():
		p.setCondition(v1alpha1.ConditionQuiet, true, reasonIdle, "")
	case !p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy):
		// The message has live numbers, so it is written only when the condition changes.
		p.setCondition(v1alpha1.ConditionQuiet, false, reasonNoisy, result.exceeded)
	}
	return result, nil
}

// measureFreeNode updates the Quiet condition between runs.
func (p *Protocol) measureFreeNode() {
	if p.Pods.snapshot().anyActive(p.held) {
		p.idle.suspend()
		return
	}
	if _, err := p.measureIdle(max(p.IdleWindow, shortestFreeWindow)); err != nil {
		p.Log.Error(err, "Cannot measure the node")
	}
}
