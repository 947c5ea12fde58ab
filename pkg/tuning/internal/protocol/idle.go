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
	// quietAt is when a window last made the node quiet.
	quietAt time.Time
	// recent is nil unless the node was quiet up to windowStart, and has not changed since.
	recent *recentQuiet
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
	suspended := idleCheck{afterRun: true, quietAt: c.quietAt}
	if c.isNoisy() {
		suspended.noisyWindows = c.noisyWindows
	}
	*c = suspended
}

// discardWindow drops the open window. Its time still counts towards the average, but breaks a row of quiet windows.
func (c *idleCheck) discardWindow() {
	c.windowStart = nil
	c.quietInARow = 0
	c.recent = nil
}

// evaluator returns the noise between two samples, and a sentence for each limit that was exceeded.
type evaluator func(from, to noise.Sample) (v1alpha1.Noise, []string)

// observe closes the open window at the sample and opens the next. It returns nil unless that decides the check.
func (c *idleCheck) observe(sample noise.Sample, evaluate evaluator) *idleResult {
	start := c.windowStart
	c.windowStart = &sample
	if c.lastQuiet == nil {
		c.lastQuiet = &sample
	}
	if start == nil {
		return nil
	}
	c.recent = nil
	measured, exceeded := evaluate(*start, sample)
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
	if !c.quietWindowSuffices(sample, evaluate) {
		return nil
	}
	*c = idleCheck{windowStart: &sample, lastQuiet: &sample, quietAt: sample.Time, recent: &recentQuiet{window: start}}
	return &idleResult{noise: measured}
}

// quietWindowSuffices reports whether the quiet window that ends at the sample makes the node quiet.
func (c *idleCheck) quietWindowSuffices(sample noise.Sample, evaluate evaluator) bool {
	switch {
	case c.quietInARow >= windowsToQuiet:
		return true
	case c.isNoisy():
		return false
	case c.afterRun:
		return true
	}
	_, exceededOnAverage := evaluate(*c.lastQuiet, sample)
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
	sample, err := p.Meter.Sample(nil)
	if err != nil {
		p.idle.discardWindow()
		return nil, err
	}
	pods := p.podsWhileIdle()
	if start := p.idle.windowStart; start != nil {
		p.idleLevel.Learn(*start, sample, pods, p.Limits)
	}
	result := p.idle.observe(sample, func(from, to noise.Sample) (v1alpha1.Noise, []string) {
		return noise.EvaluateIdle(from, to, pods, p.idleLevel.Level(), p.Limits)
	})
	switch {
	case result == nil:
	case result.quiet():
		p.setCondition(v1alpha1.ConditionQuiet, true, reasonIdle, "")
	case !p.hasReason(v1alpha1.ConditionQuiet, reasonNoisy) || p.noisyMessageIsOld:
		// The message has live numbers, so it is renewed only once for each heartbeat.
		p.noisyMessageIsOld = false
		p.setCondition(v1alpha1.ConditionQuiet, false, reasonNoisy, result.exceeded)
	}
	return result, nil
}

// podsWhileIdle counts no pod as held that is ending: its removal is noise that the next run must wait out.
func (p *Protocol) podsWhileIdle() noise.Pods {
	states := p.Pods.snapshot()
	return states.describe(states.active(p.held))
}

// measureFreeNode updates the Quiet condition between runs.
func (p *Protocol) measureFreeNode() {
	if p.Pods.snapshot().active(p.held).Len() > 0 {
		p.idle.suspend()
		return
	}
	if _, err := p.measureIdle(max(p.IdleWindow, shortestFreeWindow)); err != nil {
		p.Log.Error(err, "Cannot measure the node")
	}
}
