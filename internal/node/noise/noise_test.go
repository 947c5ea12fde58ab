package noise

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	heldUID  types.UID = "11111111-2222-3333-4444-555555555555"
	otherUID types.UID = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"
)

var (
	held   = sets.New(heldUID)
	limits = Limits{ForeignCPU: 5, Steal: 5, Pressure: 10, Throttled: 10}
)

// podCgroups names the cgroups of a node. root has all pods, and top is the group directly below the mount point.
type podCgroups struct{ top, root, held, other string }

func (g podCgroups) container() string { return g.held + "/container" }

// cpuSeconds adds up to 7 s. Interrupts have used 2 s more.
func (g podCgroups) cpuSeconds() map[string]int {
	return map[string]int{"system.slice": 2, g.top: 5, g.root: 5, g.held: 3, g.container(): 3, g.other: 1}
}

const throttlingStat = "nr_periods 10\nnr_throttled 4\n"

func (g podCgroups) v1Files() map[string]string {
	files := map[string]string{
		"cpuacct/release_agent":                              "",
		"cpuacct/cpuacct.usage":                              "9000000000\n",
		"cpuset/cpuset.effective_cpus":                       "0-3\n",
		"cpu/" + g.container() + "/cpu.stat":                 throttlingStat,
		"cpuset/" + g.container() + "/cpuset.effective_cpus": "2-3\n",
		"cpuset/" + g.held + "/cpuset.effective_cpus":        "0-3\n",
	}
	for group, seconds := range g.cpuSeconds() {
		files["cpuacct/"+group+"/cpuacct.usage"] = fmt.Sprintln(seconds * 1e9)
	}
	return files
}

func (g podCgroups) v2Files() map[string]string {
	files := map[string]string{
		"cgroup.controllers":                     "",
		"cpuset.cpus.effective":                  "0-3\n",
		g.container() + "/cpuset.cpus.effective": "2-3\n",
	}
	for group, seconds := range g.cpuSeconds() {
		files[group+"/cpu.stat"] = fmt.Sprintln("usage_usec", seconds*1e6)
	}
	files[g.container()+"/cpu.stat"] += throttlingStat
	return files
}

func TestMeterReadsEveryLayout(t *testing.T) {
	systemd := func(uid types.UID) string { return "pod" + strings.ReplaceAll(string(uid), "-", "_") + ".slice" }
	for driver, groups := range map[string]podCgroups{
		"cgroupfs": {
			top:   "kubepods",
			root:  "kubepods",
			held:  "kubepods/pod" + string(heldUID),
			other: "kubepods/burstable/pod" + string(otherUID),
		},
		"systemd": {
			top:   "kubepods.slice",
			root:  "kubepods.slice",
			held:  "kubepods.slice/kubepods-" + systemd(heldUID),
			other: "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-" + systemd(otherUID),
		},
		"cgroupRoot": {
			top:   "kubelet.slice",
			root:  "kubelet.slice/kubelet-kubepods.slice",
			held:  "kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-" + systemd(heldUID),
			other: "kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-" + systemd(otherUID),
		},
	} {
		t.Run(driver+"/v1", func(t *testing.T) { checkMeter(t, groups, groups.v1Files()) })
		t.Run(driver+"/v2", func(t *testing.T) { checkMeter(t, groups, groups.v2Files()) })
	}
}

func checkMeter(t *testing.T, groups podCgroups, cgroupFiles map[string]string) {
	proc := writeTree(t, map[string]string{
		"stat": "cpu  600 0 100 9000 0 50 150 100 0 0\n",
		"pressure/cpu": "some avg10=0.00 avg60=0.00 avg300=0.00 total=1500000\n" +
			"full avg10=0.00 avg60=0.00 avg300=0.00 total=9\n",
	})
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	meter, err := NewMeter(proc, writeTree(t, cgroupFiles), clocktesting.NewFakePassiveClock(now))
	if err != nil {
		t.Fatal(err)
	}
	got, err := meter.Pods(held)
	if err != nil || got.CPUSet.String() != "2-3" {
		t.Errorf("got the CPUs %v, %v", got.CPUSet, err)
	}
	want := Sample{
		Time: now, CPUSet: got.CPUSet, CPUs: 4, Node: 7 * time.Second, AllPods: 5 * time.Second,
		Stolen: time.Second, Elapsed: 100 * time.Second, CPUWait: 1500 * time.Millisecond,
		Pods:       map[types.UID]time.Duration{heldUID: 3 * time.Second, otherUID: time.Second},
		Throttling: map[string]Throttling{groups.container(): {Periods: 10, Throttled: 4}},
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestEvaluateIdle(t *testing.T) {
	to := Sample{
		Time: time.Time{}.Add(time.Second), CPUs: 2, Node: 100 * time.Millisecond,
		Stolen: 200 * time.Millisecond, Elapsed: 2 * time.Second, IOWait: 500 * time.Millisecond,
	}
	got, exceeded := EvaluateIdle(Sample{}, to, limits)
	want := []string{"CPU steal was 10 percent (the limit is 5)", "I/O pressure was 50 percent (the limit is 10)"}
	if diff := cmp.Diff(want, exceeded); diff != "" || got.ForeignCPUPercent != 5 {
		t.Errorf("got %+v, and the exceeded limits differ by %s", got, diff)
	}
}

func TestAccumulator(t *testing.T) {
	// An interval is some seconds on two CPUs, with the CPU seconds that each party used.
	type interval struct {
		seconds, own, other, system float64
		running, vanished           bool
		throttling                  Throttling
	}
	for name, c := range map[string]struct {
		intervals []interval
		want      v1alpha1.Noise
		disturbed bool
	}{
		"the benchmark's own use": {intervals: []interval{{seconds: 10, own: 20, running: true}}},
		"a pod that lived between two samples": {
			intervals: []interval{{seconds: 0.25, own: 0.2, system: 0.3, vanished: true}},
		},
		"an image pull and a teardown": {
			intervals: []interval{
				{seconds: 60, system: 40},
				{seconds: 2, own: 2, running: true},
				{seconds: 1, system: 0.4, running: true, vanished: true},
			},
		},
		"a daemon, undiluted by a long wait": {
			intervals: []interval{{seconds: 600}, {seconds: 10, own: 10, system: 10.5, running: true}},
			want:      v1alpha1.Noise{ForeignCPUPercent: 50}, disturbed: true,
		},
		"another pod beside a brief run": {
			intervals: []interval{{seconds: 0.5, other: 0.5}},
			want:      v1alpha1.Noise{ForeignCPUPercent: 50}, disturbed: true,
		},
		"throttling in a container that has gone": {
			intervals: []interval{
				{seconds: 2, running: true, throttling: Throttling{Periods: 20, Throttled: 10}},
				{seconds: 1, vanished: true},
			},
			want: v1alpha1.Noise{ThrottledPercent: 50}, disturbed: true,
		},
		"throttling at start-up": {
			intervals: []interval{{seconds: 1, running: true, throttling: Throttling{Periods: 10, Throttled: 2}}},
			want:      v1alpha1.Noise{ThrottledPercent: 20},
		},
	} {
		s := Sample{CPUs: 2}
		run := NewAccumulator(s)
		var own, other time.Duration
		for _, interval := range c.intervals {
			run.Add(s, interval.running)
			own += seconds(interval.own)
			other += seconds(interval.other)
			s.Time = s.Time.Add(seconds(interval.seconds))
			s.Node += seconds(interval.own + interval.other + interval.system)
			s.AllPods = own + other
			s.Pods = map[types.UID]time.Duration{otherUID: other}
			s.Throttling = nil
			if !interval.vanished {
				s.Pods[heldUID] = own
				s.Throttling = map[string]Throttling{"container": interval.throttling}
			}
			run.Add(s, false)
		}
		if got, exceeded := run.Evaluate(held, limits); got != c.want || (len(exceeded) > 0) != c.disturbed {
			t.Errorf("%s: got %+v and %q, want %+v", name, got, exceeded, c.want)
		}
	}
}
