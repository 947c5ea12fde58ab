package protocol

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (f *fixture) askWith(runID string, tuning v1alpha1.NodeTuning) {
	f.edit(func(spec *v1alpha1.BenchNodeSpec) {
		*spec = f.specFor(runID)
		spec.Run.NodeTuning = tuning
	})
}

// runUntuned takes a run without settings from its request to its end, on a node that is quiet.
func (f *fixture) runUntuned(runID string, length time.Duration, percent int) {
	f.Helper()
	f.askWith(runID, v1alpha1.NodeTuning{})
	f.wantPhase(v1alpha1.RunReady, "")
	f.pass(length, percent)
	f.end()
}

func TestWhichRunsNeedANewWindow(t *testing.T) {
	for name, c := range map[string]struct {
		// before begins with a node that a window has just found quiet.
		before    func(*fixture)
		tuning    v1alpha1.NodeTuning
		needsNone bool
	}{
		"a quiet node":             {before: func(f *fixture) { f.pass(window/2, 0) }, needsNone: true},
		"settings":                 {before: func(*fixture) {}, tuning: tuning},
		"dropped caches":           {before: func(*fixture) {}, tuning: v1alpha1.NodeTuning{DropCaches: true}},
		"a burst since the window": {before: func(f *fixture) { f.pass(window/4, 90) }},
		"a noisy window":           {before: func(f *fixture) { f.pass(window, 6) }},
		"a restart":                {before: func(f *fixture) { f.restart("boot") }},
		"after a short run": {
			before: func(f *fixture) { f.runUntuned("first", 3*time.Second, 0) }, needsNone: true,
		},
		"after a run whose pod took work to start": {
			before: func(f *fixture) { f.runUntuned("first", 3*time.Second, 15) }, needsNone: true,
		},
		"after a run that was too short to judge services": {
			before: func(f *fixture) { f.runUntuned("first", 3*time.Second, 50) },
		},
		"after a long run": {before: func(f *fixture) { f.runUntuned("first", (longestRecent+1)*window, 0) }},
		"a burst since the run": {before: func(f *fixture) {
			f.runUntuned("first", 3*time.Second, 0)
			f.pass(window/2, 100)
		}},
		"after a disturbed run": {before: func(f *fixture) {
			f.askWith("first", v1alpha1.NodeTuning{})
			f.protocol.Pods.Record(runningPod("intruder"), true)
			f.end()
		}},
		"after a run whose pod is still being deleted": {before: func(f *fixture) {
			own := runningPod("own")
			own.DeletionTimestamp = new(metav1.NewTime(start))
			f.protocol.Pods.Record(own, false)
			f.runUntuned("first", time.Second, 0)
		}},
		"after a run whose pod has ended": {needsNone: true, before: func(f *fixture) {
			own := runningPod("own")
			own.Status.Phase = corev1.PodSucceeded
			f.protocol.Pods.Record(own, false)
			f.runUntuned("first", time.Second, 0)
		}},
		"after a tuned run": {before: func(f *fixture) {
			f.makeReady()
			f.end()
		}},
		"after a quiet window with another run's settings": {before: func(f *fixture) {
			f.makeReady()
			f.end()
			f.pass(window, 0)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.pass(window, 0)
			c.before(f)
			f.askWith("checked", c.tuning)
			if isReady := f.protocol.Phase() == v1alpha1.RunReady; isReady != c.needsNone {
				t.Errorf("the run is %s at once", f.protocol.Phase())
			}
			f.pass(windowsToQuiet*window+window, 0)
			f.wantPhase(v1alpha1.RunReady, "")
		})
	}
}

func TestShortRunsInARowGetANewWindowEachMinute(t *testing.T) {
	f := newFixture(t)
	f.pass(window, 0)
	for i := range oldestQuietWindow + 1 {
		f.runUntuned(fmt.Sprint("run-", i), window, 0)
	}
	f.askWith("checked", v1alpha1.NodeTuning{})
	f.wantPhase(v1alpha1.RunPreparing, "")
}
