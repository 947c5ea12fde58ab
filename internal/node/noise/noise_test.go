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

func TestMeterReadsEveryLayout(t *testing.T) {
	systemd := func(uid types.UID) string { return "pod" + strings.ReplaceAll(string(uid), "-", "_") + ".slice" }
	for driver, g := range map[string]struct{ top, root, held, other string }{
		"cgroupfs": {"kubepods", "kubepods", "kubepods/pod" + string(heldUID), "kubepods/burstable/pod" + string(otherUID)},
		"systemd": {
			"kubepods.slice", "kubepods.slice", "kubepods.slice/kubepods-" + systemd(heldUID),
			"kubepods.slice/kubepods-burstable.slice/kubepods-burstable-" + systemd(otherUID),
		},
		"cgroupRoot": {
			"kubelet.slice", "kubelet.slice/kubelet-kubepods.slice",
			"kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-" + systemd(heldUID),
			"kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-" + systemd(otherUID),
		},
	} {
		const throttling = "nr_periods 10\nnr_throttled 4\n"
		container := g.held + "/container"
		// In each, processes have used 7 s and interrupts 2 s.
		v1Files := map[string]string{
			"cpuacct/release_agent": "", "cpuacct/cpuacct.usage": "9000000000\n", "cpuset/cpuset.effective_cpus": "0-3\n",
			"cpu/" + container + "/cpu.stat": throttling, "cpuset/" + container + "/cpuset.effective_cpus": "2-3\n",
			"cpuset/" + g.held + "/cpuset.effective_cpus": "0-3\n",
		}
		v2Files := map[string]string{"cgroup.controllers": "", "cpuset.cpus.effective": "0-3\n", container + "/cpuset.cpus.effective": "2-3\n"}
		for group, seconds := range map[string]int{"system.slice": 2, g.top: 5, g.root: 5, g.held: 3, container: 3, g.other: 1} {
			v1Files["cpuacct/"+group+"/cpuacct.usage"] = fmt.Sprintln(seconds * 1e9)
			v2Files[group+"/cpu.stat"] = fmt.Sprintln("usage_usec", seconds*1e6)
		}
		v2Files[container+"/cpu.stat"] += throttling

		for version, files := range map[string]map[string]string{"v1": v1Files, "v2": v2Files} {
			t.Run(driver+"/"+version, func(t *testing.T) {
				proc := writeTree(t, map[string]string{
					"stat":         "cpu  600 0 100 9000 0 50 150 100 0 0\n",
					"pressure/cpu": "some avg10=0.00 avg60=0.00 avg300=0.00 total=1500000\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=9\n",
				})
				meter, err := NewMeter(proc, writeTree(t, files))
				if err != nil {
					t.Fatal(err)
				}
				got, err := meter.Pods(held)
				if err != nil || got.CPUSet.String() != "2-3" {
					t.Errorf("got the CPUs %v, %v", got.CPUSet, err)
				}
				want := Sample{
					Time: got.Time, CPUSet: got.CPUSet, CPUs: 4, Node: 7 * time.Second, AllPods: 5 * time.Second,
					Stolen: time.Second, Elapsed: 100 * time.Second, CPUWait: 1500 * time.Millisecond,
					Pods:       map[types.UID]time.Duration{heldUID: 3 * time.Second, otherUID: time.Second},
					Throttling: map[string]Throttling{container: {10, 4}},
				}
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("got  %+v\nwant %+v", got, want)
				}
			})
		}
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

func TestIdle(t *testing.T) {
	to := Sample{
		Time: time.Time{}.Add(time.Second), CPUs: 2, Node: 100 * time.Millisecond,
		Stolen: 200 * time.Millisecond, Elapsed: 2 * time.Second, IOWait: 500 * time.Millisecond,
	}
	got, excesses := Idle(Sample{}, to, limits)
	want := []string{"CPU steal was 10 percent (the limit is 5)", "I/O pressure was 50 percent (the limit is 10)"}
	if diff := cmp.Diff(want, excesses); diff != "" || got.ForeignCPUPercent != 5 {
		t.Errorf("got %+v, and the excesses differ by %s", got, diff)
	}
}

func TestRun(t *testing.T) {
	// A stretch is some seconds on two CPUs, with the CPU seconds that each party used.
	type stretch struct {
		seconds, own, other, system float64
		running, vanished           bool
		throttling                  Throttling
	}
	for name, c := range map[string]struct {
		stretches []stretch
		want      v1alpha1.Noise
		disturbed bool
	}{
		"the benchmark's own use": {stretches: []stretch{{seconds: 10, own: 20, running: true}}},
		"a pod that lived between two samples": {
			stretches: []stretch{{seconds: 0.25, own: 0.2, system: 0.3, vanished: true}},
		},
		"an image pull and a teardown": {
			stretches: []stretch{{seconds: 60, system: 40}, {seconds: 2, own: 2, running: true}, {seconds: 1, system: 0.4, running: true, vanished: true}},
		},
		"a daemon, undiluted by a long wait": {
			stretches: []stretch{{seconds: 600}, {seconds: 10, own: 10, system: 10.5, running: true}},
			want:      v1alpha1.Noise{ForeignCPUPercent: 50}, disturbed: true,
		},
		"another pod beside a brief run": {
			stretches: []stretch{{seconds: 0.5, other: 0.5}},
			want:      v1alpha1.Noise{ForeignCPUPercent: 50}, disturbed: true,
		},
		"throttling in a container that has gone": {
			stretches: []stretch{{seconds: 2, running: true, throttling: Throttling{20, 10}}, {seconds: 1, vanished: true}},
			want:      v1alpha1.Noise{ThrottledPercent: 50}, disturbed: true,
		},
		"throttling at start-up": {
			stretches: []stretch{{seconds: 1, running: true, throttling: Throttling{10, 2}}},
			want:      v1alpha1.Noise{ThrottledPercent: 20},
		},
	} {
		s := Sample{CPUs: 2}
		run := NewAccumulator(s)
		var own, other time.Duration
		for _, stretch := range c.stretches {
			run.Add(s, stretch.running)
			own, other = own+seconds(stretch.own), other+seconds(stretch.other)
			s.Time = s.Time.Add(seconds(stretch.seconds))
			s.Node += seconds(stretch.own + stretch.other + stretch.system)
			s.AllPods, s.Pods, s.Throttling = own+other, map[types.UID]time.Duration{otherUID: other}, nil
			if !stretch.vanished {
				s.Pods[heldUID], s.Throttling = own, map[string]Throttling{"container": stretch.throttling}
			}
			run.Add(s, false)
		}
		if got, excesses := run.Judge(held, limits); got != c.want || (len(excesses) > 0) != c.disturbed {
			t.Errorf("%s: got %+v and %q, want %+v", name, got, excesses, c.want)
		}
	}
}
