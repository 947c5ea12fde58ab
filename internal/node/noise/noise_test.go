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
	alone  = Pods{heldUID: {Name: "team/benchmark", Held: true}, otherUID: {Name: "team/other"}}
	limits = Limits{ForeignCPUPercent: new(5.0), Steal: 5, Pressure: 10, Throttled: 10}
)

// podCgroups names the cgroups of a node. root has all pods, and top is the group directly below the mount point.
type podCgroups struct{ top, root, held, other string }

func (g podCgroups) container() string { return g.held + "/container" }

// cpuSeconds adds up to 7 s. Interrupts have used 2 s more, and a kernel thread 4 s.
func (g podCgroups) cpuSeconds() map[string]int {
	return map[string]int{"system.slice": 2, "system.slice/cron.service": 1, g.top: 5, g.root: 5, g.held: 3, g.container(): 3, g.other: 1}
}

const throttlingStat = "nr_periods 10\nnr_throttled 4\n"

func (g podCgroups) v1Files() map[string]string {
	files := map[string]string{
		"cpuacct/release_agent":                                           "",
		"cpuacct/cpuacct.usage":                                           "13000000000\n",
		"cpuacct/" + g.held + "/cpuacct.usage_sys":                        "2000000000\n",
		"blkio/" + g.other + "/blkio.throttle.io_serviced_recursive":      "8:0 Read 2\n8:0 Write 4\n8:0 Total 6\n8:16 Total 1\nTotal 7\n",
		"blkio/" + g.other + "/blkio.throttle.io_service_bytes_recursive": "8:0 Total 900\nTotal 900\n",
		"cpuset/cpuset.effective_cpus":                                    "0-3\n",
		"cpu/" + g.container() + "/cpu.stat":                              throttlingStat,
		"cpuset/" + g.container() + "/cpuset.effective_cpus":              "2-3\n",
		"cpuset/" + g.held + "/cpuset.effective_cpus":                     "0-3\n",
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
	files[g.held+"/cpu.stat"] += "user_usec 1000000\nsystem_usec 2000000\n"
	files[g.other+"/io.stat"] = "8:0 rbytes=100 wbytes=700 rios=2 wios=4 dbytes=5 dios=5\n8:16 rbytes=100 wbytes=0 rios=1 wios=0\n"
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
		"41/stat": processStat(41, "ksmd", kernelThreadFlag), "41/schedstat": "4000000000 1 1\n",
		"42/stat": processStat(42, "ksoftirqd/0", kernelThreadFlag), "42/schedstat": "1000000000 1 1\n",
		"43/stat": processStat(43, "cron", 0), "43/schedstat": "1000000000 1 1\n",
	})
	ownLog := "team_benchmark_" + string(heldUID) + "/main/0.log"
	logs := writeTree(t, map[string]string{ownLog: "four", "team_other_" + string(otherUID) + "/main/0.log": "other"})
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	meter, err := NewMeter(Dirs{Proc: proc, Cgroups: writeTree(t, cgroupFiles), PodLogs: logs}, clocktesting.NewFakePassiveClock(now))
	if err != nil {
		t.Fatal(err)
	}
	got, err := meter.Sample(held)
	if err != nil || got.CPUSet.String() != "2-3" {
		t.Errorf("got the CPUs %v, %v", got.CPUSet, err)
	}
	want := Sample{
		Time: now, CPUSet: got.CPUSet, CPUs: 4, Processes: 7 * time.Second, AllPods: 5 * time.Second,
		Stolen: time.Second, Elapsed: 100 * time.Second, CPUWait: 1500 * time.Millisecond,
		HasPressure: true,
		sources: map[Source]counters{
			pod(heldUID):            {cpu: 3 * time.Second, system: 2 * time.Second},
			pod(otherUID):           {cpu: time.Second, disk: diskCounts{requests: 7, bytes: 900}},
			service("cron.service"): {cpu: time.Second},
			{Kind: KindThread, Name: "ksmd", pid: 41}: {cpu: 4 * time.Second},
			{Kind: KindInterrupts}:                    {cpu: 2 * time.Second},
		},
		logSizes:   map[string]int64{ownLog: 4},
		Throttling: map[string]Throttling{groups.container(): {Periods: 10, Throttled: 4}},
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func processStat(pid int, name string, flags int) string {
	return fmt.Sprintf("%d (%s) S 2 0 0 0 -1 %d%s\n", pid, name, flags, strings.Repeat(" 0", 43))
}

func TestANodeThatIsAContainerRecordsTheRestOfItsMachine(t *testing.T) {
	proc := writeTree(t, map[string]string{"stat": "cpu  600 0 100 9000 0 50 150 100 0 0\n"})
	cgroups := writeTree(t, map[string]string{"cgroup.controllers": "", "cgroup.type": "domain", "cpu.stat": "usage_usec 1000000"})
	meter, err := NewMeter(Dirs{Proc: proc, Cgroups: cgroups}, clocktesting.NewFakePassiveClock(time.Time{}.Add(20*time.Second)))
	if err != nil {
		t.Fatal(err)
	}
	sample, err := meter.Sample(nil)
	got, exceeded := EvaluateIdle(Sample{}, sample, nil, Level{}, Limits{Steal: 5})
	if err != nil || got.OutsideCores != 0.4 || got.ForeignCores != 0.05 || !got.PressureUnknown || len(exceeded) > 0 {
		t.Errorf("got %+v, %q, %v", got, exceeded, err)
	}
}

func TestASliceIsNamedForTheDiskUseOfUnitsThatDoNotCountIt(t *testing.T) {
	proc := writeTree(t, map[string]string{"stat": "cpu  1 0 1 1 0 0 0 0 0 0\n"})
	cgroups := writeTree(t, map[string]string{
		"cgroup.controllers": "",
		"user.slice/io.stat": "8:0 wbytes=900 wios=7\n",
		"user.slice/user-0.slice/session-1.scope/cpu.stat": "usage_usec 1\n",
	})
	meter, err := NewMeter(Dirs{Proc: proc, Cgroups: cgroups}, clocktesting.NewFakeClock(time.Time{}))
	if err != nil {
		t.Fatal(err)
	}
	sample, err := meter.Sample(nil)
	if got := sample.sources[service("user.slice")].disk; err != nil || got != (diskCounts{requests: 7, bytes: 900}) {
		t.Errorf("got %+v, %v", got, err)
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
		Time: time.Time{}.Add(time.Second), CPUs: 2, Processes: 100 * time.Millisecond,
		Stolen: 200 * time.Millisecond, Elapsed: 2 * time.Second, IOWait: 500 * time.Millisecond,
		sources: map[Source]counters{service("backup.service"): {disk: diskCounts{requests: 30}}},
	}
	got, exceeded := EvaluateIdle(Sample{}, to, nil, Level{}, limits)
	want := []string{
		"CPU steal was 10 percent (the limit is 5), from the hypervisor's other guests",
		"I/O pressure was 50 percent (the limit is 10), from service backup.service (30 IOPS)",
	}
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
			s.Processes += seconds(interval.own + interval.other + interval.system)
			s.AllPods = own + other
			s.sources = map[Source]counters{pod(otherUID): {cpu: other}}
			s.Throttling = nil
			if !interval.vanished {
				s.sources[pod(heldUID)] = counters{cpu: own}
				s.Throttling = map[string]Throttling{"container": interval.throttling}
			}
			run.Add(s, false)
		}
		noise, exceeded := run.Evaluate(alone, Level{}, limits)
		got := v1alpha1.Noise{ForeignCPUPercent: noise.ForeignCPUPercent, ThrottledPercent: noise.ThrottledPercent}
		if got != c.want || (len(exceeded) > 0) != c.disturbed {
			t.Errorf("%s: got %+v and %q, want %+v", name, got, exceeded, c.want)
		}
	}
}
