package usage

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	podUID types.UID = "01234567-0123-0123-0123-0123456789ab"
	podDir           = "cgroup/kubepods/besteffort/pod" + string(podUID)
)

// fakeNode has one pod on cgroup v2. Its clock stands still, so the Recorder never polls a second time.
type fakeNode struct {
	*Recorder
	t    *testing.T
	root string
}

func newFakeNode(t *testing.T) fakeNode {
	n := fakeNode{t: t, root: t.TempDir()}
	n.write("cgroup/cgroup.controllers", "")
	n.setUse(podDir, 2, 50)
	n.setUse(dirOf(sandbox), 1, 1)
	n.setUse(dirOf(first), 1, 49)
	n.write("proc/7/cgroup", "0::/../"+path.Base(sandbox))
	n.setTraffic(100)
	dirs := Dirs{Proc: n.root + "/proc", Sys: n.root + "/sys", Cgroups: n.root + "/cgroup"}
	n.Recorder = NewRecorder(dirs, clocktesting.NewFakePassiveClock(time.Now()), logr.Discard())
	t.Cleanup(n.Close)
	return n
}

func dirOf(group string) string { return path.Join(podDir, path.Base(group)) }

func (n fakeNode) must(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n fakeNode) write(name, content string) {
	file := filepath.Join(n.root, name)
	n.must(os.MkdirAll(filepath.Dir(file), 0o700))
	n.must(os.WriteFile(file, []byte(content), 0o600))
}

func (n fakeNode) setUse(dir string, seconds, peak int) {
	n.write(dir+"/cpu.stat", fmt.Sprintf("usage_usec %d000000\n", seconds))
	n.write(dir+"/memory.peak", fmt.Sprintln(peak))
}

func (n fakeNode) setTraffic(received int) {
	const line = "%s: %d 1 0 0 0 0 0 0 20 1 0 0 0 0 0 0\n"
	n.write("proc/7/net/dev", "header\nheader\n"+fmt.Sprintf(line, "lo", 9999)+fmt.Sprintf(line, "eth0", received))
}

func (n fakeNode) follow(pod Pod) { n.Follow(map[types.UID]Pod{podUID: pod}) }

func (n fakeNode) want(name v1alpha1.UsageName, want ...string) {
	n.t.Helper()
	var got []string
	pods, _ := n.Report()
	for _, pod := range pods {
		got = append(got, describe(pod, name)...)
	}
	if !slices.Equal(got, want) {
		n.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func TestAPodIsReadAsSoonAsItsContainerGoes(t *testing.T) {
	n := newFakeNode(t)
	pod := Pod{Containers: 1}
	n.follow(pod)
	n.setUse(podDir, 5, 50)
	n.setTraffic(300)
	n.must(os.RemoveAll(filepath.Join(n.root, dirOf(first))))
	n.must(wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		return n.pods[podUID].account.isOver(pod), nil
	}))
	n.must(os.RemoveAll(filepath.Join(n.root, podDir)))
	n.must(os.RemoveAll(filepath.Join(n.root, "proc/7")))
	n.want(v1alpha1.UsageCPUTime, "a 4 ±0.001")
	n.want(v1alpha1.UsageNetworkReceived, "pod 300 ±1")
	n.want(v1alpha1.UsageNetworkSent, "pod 20 ±1")
	n.want(v1alpha1.UsageDiskRead)

	n.Follow(nil)
	n.want(v1alpha1.UsageCPUTime)
}

func TestAServerCountsFromWhenItIsReady(t *testing.T) {
	n := newFakeNode(t)
	n.follow(Pod{Containers: 1, IsServer: true})
	n.want(v1alpha1.UsageCPUTime)

	n.setUse(dirOf(first), 10, 49)
	n.follow(Pod{Containers: 1, IsServer: true, IsReady: true})
	n.setUse(dirOf(first), 13, 49)
	n.setTraffic(300)
	n.want(v1alpha1.UsageCPUTime, "a 3 ±0.001", "c 0 ±0.001")
	n.want(v1alpha1.UsageMemoryPeak, "a 49 ±262144", "c 1 ±262144")
	n.want(v1alpha1.UsageNetworkReceived, "pod 200 ±1")
}

func TestTrafficThatMayNotBeThePodsIsLeftOut(t *testing.T) {
	n := newFakeNode(t)
	n.follow(Pod{Containers: 1, HostNetwork: true})
	n.want(v1alpha1.UsageNetworkReceived)

	n = newFakeNode(t)
	n.follow(Pod{Containers: 1})
	n.want(v1alpha1.UsageNetworkReceived, "pod 100 ±1")
	n.write("proc/7/cgroup", "0::/system.slice/another-process")
	n.want(v1alpha1.UsageNetworkReceived)
}

func TestPodsThatDoNotFitAreCounted(t *testing.T) {
	n := newFakeNode(t)
	for i := range maxContainers {
		n.setUse(fmt.Sprintf("%s/%064x", podDir, i), 1, 1)
	}
	n.follow(Pod{Containers: maxContainers + 1})
	if pods, omitted := n.Report(); len(pods) != 0 || omitted != 1 {
		t.Errorf("%d pods are reported, and %d omitted", len(pods), omitted)
	}
}
