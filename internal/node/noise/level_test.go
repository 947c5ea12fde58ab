package noise

import (
	"math"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestIdleLevel(t *testing.T) {
	// A phase is so many windows with the same CPU use.
	type phase struct {
		windows int
		cores   float64
	}
	const hour = windowsPerPeriod * periodsKept
	for name, c := range map[string]struct {
		cpus   int
		phases []phase
		want   float64
	}{
		"the first window":             {cpus: 2, phases: []phase{{1, 0.17}}, want: 0.17},
		"housekeeping is evened out":   {cpus: 2, phases: []phase{{24, 0.1}, {6, 0.35}}, want: 0.15},
		"a hog teaches nothing":        {cpus: 2, phases: []phase{{5, 0.1}, {2 * hour, 1}}, want: 0.1},
		"a hog that was always there":  {cpus: 96, phases: []phase{{2 * hour, 2}}},
		"a little above the ceiling":   {cpus: 2, phases: []phase{{30, 0.3}}, want: 0.27},
		"it falls within a period":     {cpus: 2, phases: []phase{{30, 0.2}, {30, 0.05}}, want: 0.05},
		"it does not rise for an hour": {cpus: 2, phases: []phase{{30, 0.05}, {hour - 1, 0.2}}, want: 0.05},
		"then it follows a new daemon": {cpus: 2, phases: []phase{{30, 0.05}, {hour, 0.2}}, want: 0.2},
	} {
		var tracker LevelTracker
		for _, p := range c.phases {
			rates := map[Source]rate{service("daemons"): {cores: p.cores}}
			for range p.windows {
				tracker.Learn(after(0, c.cpus, rates), after(2, c.cpus, rates), nil, defaults)
			}
		}
		if got := tracker.Level().cores.total; math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: the level is %g cores, want %g", name, got, c.want)
		}
	}
}

func TestOnlyTheNodesOwnWorkIsLearned(t *testing.T) {
	podIn := func(namespace string) Pod {
		return DescribePod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}})
	}
	pods := Pods{"dns": podIn("kube-system"), "web": podIn("team"), "daemon": DescribePod(daemonPod(corev1.PodSpec{}))}
	rates := map[Source]rate{
		service("kubelet.service"): {cores: 0.04}, pod("dns"): {cores: 0.02}, pod("daemon"): {cores: 0.01},
		pod("web"): {cores: 0.1}, thread("ksmd"): {cores: 0.1},
	}
	var tracker LevelTracker
	tracker.Learn(after(0, 2, rates), after(2, 2, rates), pods, defaults)
	if got := tracker.Level().cores.total; math.Abs(got-0.07) > 1e-9 {
		t.Errorf("the level is %g cores, want 0.07", got)
	}
}

func TestAnAllowanceLeavesNoMoreRoomForANeighbour(t *testing.T) {
	rates := map[Source]rate{service("kubelet.service"): {cores: 0.17}}
	var tracker LevelTracker
	tracker.Learn(after(0, 2, rates), after(2, 2, rates), alone, defaults)
	for neighbourCores, wantExceeded := range map[float64]int{0.05: 0, 0.25: 1} {
		rates[pod(otherUID)] = rate{cores: neighbourCores}
		// The allowance for the pod's end covers all that the kubelet uses in 3 s.
		run := NewAccumulator(after(0, 2, rates))
		run.Add(after(0, 2, rates), true)
		run.Add(after(3, 2, rates), false)
		if _, exceeded := run.Evaluate(alone, tracker.Level(), defaults); len(exceeded) != wantExceeded {
			t.Errorf("beside %g cores: got %q", neighbourCores, exceeded)
		}
	}
}
