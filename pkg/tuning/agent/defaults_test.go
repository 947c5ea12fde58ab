package agent

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/agent/internal/kernel"
	"github.com/quietbench/quietbench/pkg/tuning/internal/protocol"
	"github.com/quietbench/quietbench/test/lab"
)

// modelNode is a node with cgroup v2 and systemd, whose kubelet and whose one pod each keep so many cores busy.
type modelNode struct {
	cpus         int
	kubelet, pod float64
}

const modelPod = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee"

func (n modelNode) write(m *lab.Machine, elapsed time.Duration) error {
	errs := []error{m.Write("sys/fs/cgroup/cpuset.cpus.effective", fmt.Sprintf("0-%d", n.cpus-1))}
	podSlice := "kubepods.slice/kubepods-pod" + strings.ReplaceAll(modelPod, "-", "_") + ".slice"
	for group, cores := range map[string]float64{
		"system.slice": n.kubelet, "system.slice/kubelet.service": n.kubelet, "kubepods.slice": n.pod, podSlice: n.pod,
	} {
		usage := fmt.Sprintf("usage_usec %.0f\n", cores*float64(elapsed.Microseconds()))
		errs = append(errs, m.Write("sys/fs/cgroup/"+group+"/cpu.stat", usage))
	}
	return errors.Join(errs...)
}

// judge returns the Quiet condition after the node has been measured for two minutes.
func (n modelNode) judge(t *testing.T, options Options) *metav1.Condition {
	m, err := lab.NewMachine(t.TempDir(), "boot")
	lab.Check(t, err)
	lab.Check(t, os.Remove(m.Dir+"/sys/fs/cgroup/cgroup.type")) // The machine's root has none.
	lab.Check(t, n.write(m, 0))
	options.ProcDir = m.Dir + "/proc"
	options.SysDir = m.Dir + "/sys"
	tuner, err := kernel.Open(options.ProcDir, options.SysDir, m.Dir+"/state")
	lab.Check(t, err)
	defer tuner.Close()
	clock := clocktesting.NewFakeClock(time.Now())
	meter, err := noise.NewMeter(options.meterDirs(), clock)
	lab.Check(t, err)
	p := &protocol.Protocol{
		Backend: tuner, Meter: meter, Pods: &protocol.PodTracker{}, Limits: options.limits(), IdleWindow: options.IdleWindow, Clock: clock,
	}
	for elapsed := time.Duration(0); elapsed < 2*time.Minute; elapsed += options.IdleWindow {
		lab.Check(t, n.write(m, elapsed))
		p.Step(&v1alpha1.BenchNode{})
		clock.Step(options.IdleWindow)
	}
	return meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionQuiet)
}

func TestLimitsFitSmallAndLargeNodes(t *testing.T) {
	small := modelNode{cpus: 2, kubelet: 0.17}
	large := modelNode{cpus: 96, kubelet: 0.3, pod: 2}
	for name, c := range map[string]struct {
		node   modelNode
		adjust func(*Options)
		// want is part of the message of a noisy node, and empty for a quiet one.
		want string
	}{
		"2 CPUs that idle at 170m":         {node: small},
		"96 CPUs":                          {node: modelNode{cpus: 96, kubelet: 0.6}},
		"96 CPUs with a 2-core neighbour":  {node: large, want: "from pod " + modelPod + " (2.00 cores)"},
		"the same, with a higher limit":    {node: large, adjust: func(o *Options) { o.MaxForeignCores = 3 }},
		"the same, by percent of the node": {node: large, adjust: func(o *Options) { o.UseMaxForeignCPU = true }},
		"2 CPUs, by percent of the node":   {node: small, adjust: func(o *Options) { o.UseMaxForeignCPU = true }, want: "8.5 percent"},
		"2 CPUs, with another percentage":  {node: small, adjust: func(o *Options) { o.MaxForeignCPU = 8 }, want: "8.5 percent"},
	} {
		t.Run(name, func(t *testing.T) {
			options := DefaultOptions()
			if c.adjust != nil {
				c.adjust(&options)
			}
			quiet := c.node.judge(t, options)
			if (quiet.Status == metav1.ConditionTrue) != (c.want == "") || !strings.Contains(quiet.Message, c.want) {
				t.Errorf("got %+v", quiet)
			}
		})
	}
}
