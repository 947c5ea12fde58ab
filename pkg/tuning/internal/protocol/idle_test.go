package protocol

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// passWindows lets one window go by for each percentage of CPU use.
func (f *fixture) passWindows(percents []int) {
	for _, percent := range percents {
		f.pass(window, percent)
	}
}

func TestIdleCheck(t *testing.T) {
	for name, c := range map[string]struct {
		// The windows before the run is asked for, and after.
		free, check []int
		afterRun    bool
		want        v1alpha1.RunPhase
	}{
		"an idle node":              {check: []int{0}, want: v1alpha1.RunReady},
		"use at the limit":          {check: []int{5}, want: v1alpha1.RunReady},
		"two noisy windows":         {check: []int{90, 90}, want: v1alpha1.RunPreparing},
		"three noisy windows":       {check: []int{90, 90, 90}, want: v1alpha1.RunNoisy},
		"a pause after a burst":     {check: []int{90, 0}, want: v1alpha1.RunPreparing},
		"three bursts":              {check: []int{90, 0, 90, 0, 0, 90}, want: v1alpha1.RunNoisy},
		"a burst before the check":  {free: []int{90}, check: []int{0}, want: v1alpha1.RunPreparing},
		"a burst that is long over": {free: []int{90, 0, 0, 0, 0, 0}, check: []int{0}, want: v1alpha1.RunReady},
		"small bursts within the limit on average": {
			free: []int{8, 0, 8, 0, 8, 0, 8}, check: []int{0}, want: v1alpha1.RunReady,
		},
		"four quiet windows on a noisy node": {check: []int{6, 6, 6, 0, 0, 0, 0}, want: v1alpha1.RunNoisy},
		"five quiet windows on a noisy node": {check: []int{6, 6, 6, 0, 0, 0, 0, 0}, want: v1alpha1.RunReady},
		"the removal of the last run's pods": {afterRun: true, check: []int{90, 90, 0}, want: v1alpha1.RunReady},
		"steady noise after a run":           {afterRun: true, check: []int{90, 90, 90}, want: v1alpha1.RunNoisy},
		"a burst once the last run's pods are gone": {
			afterRun: true, free: []int{0, 90}, check: []int{0}, want: v1alpha1.RunPreparing,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if c.afterRun {
				f.makeReady()
				f.end()
			}
			f.passWindows(c.free)
			f.ask("checked")
			f.passWindows(c.check)
			f.wantPhase(c.want, "")
		})
	}
}

func TestABurstInTheWindowThatTuningCutsShortCounts(t *testing.T) {
	f := newFixture(t)
	f.pass(window/2, 90)
	f.ask("run")
	f.pass(window, 0)
	f.wantPhase(v1alpha1.RunPreparing, "")
}

func TestANeighbourThatWorksInBurstsNeverPasses(t *testing.T) {
	for name, c := range map[string]struct{ work, pause time.Duration }{
		"short bursts":  {work: time.Second, pause: 3 * time.Second},
		"half the time": {work: 3 * time.Second, pause: 3 * time.Second},
		"long pauses":   {work: time.Second, pause: 9 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			// The run is asked for at each second of the neighbour's first three cycles.
			period := c.work + c.pause
			for askAt := time.Second; askAt <= 3*period; askAt += time.Second {
				f := newFixture(t)
				for elapsed := time.Duration(0); elapsed < 6*period; elapsed += time.Second {
					if elapsed == askAt {
						f.ask("run")
					}
					if elapsed%period < c.work {
						f.pass(time.Second, 100)
					} else {
						f.pass(time.Second, 0)
					}
				}
				f.wantPhase(v1alpha1.RunNoisy, "foreign CPU use")
			}
		})
	}
}

func TestTheQuietConditionFollowsTheNoise(t *testing.T) {
	f := newFixture(t)
	f.pass(windowsToNoisy*window, 90)
	f.pass(heartbeatInterval, 40)
	got := meta.FindStatusCondition(f.bench.Status.Conditions, v1alpha1.ConditionQuiet).Message
	if !strings.Contains(got, "40 percent") {
		t.Errorf("the message is %q", got)
	}
}

func TestByDefaultNoiseIsJudgedAboveTheIdleLevel(t *testing.T) {
	f := newFixture(t)
	f.protocol.Limits = noise.Limits{}
	f.pass(2*time.Minute, 17)
	f.ask("at the idle level")
	f.pass(window, 17)
	f.wantPhase(v1alpha1.RunReady, "")
	f.ask("above it")
	f.pass(10*time.Minute, 25)
	f.wantPhase(v1alpha1.RunNoisy, "0.25 cores (the limit is 0.05 above the idle level of 0.17)")
}

func TestANoisyNodeStaysNoisyAcrossARestart(t *testing.T) {
	f := newFixture(t)
	f.pass(windowsToNoisy*window, 90)
	f.restart("boot")
	f.pass((windowsToQuiet-1)*window, 0)
	if got := f.reason(v1alpha1.ConditionQuiet); got != reasonNoisy {
		t.Errorf("Quiet has the reason %q, want %s", got, reasonNoisy)
	}
	f.pass(window, 0)
	if got := f.reason(v1alpha1.ConditionQuiet); got != reasonIdle {
		t.Errorf("Quiet has the reason %q, want %s", got, reasonIdle)
	}
}
