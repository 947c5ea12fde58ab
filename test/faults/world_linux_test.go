package faults

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

const (
	swappinessSetting = "sysctl.vm.swappiness"
	swappinessFile    = "/proc/sys/vm/swappiness"
	// foreignValue is what someone else writes. If it is there when a run begins, the run must put it back.
	foreignValue   = "77"
	outsideNode    = "outside"
	bystanderLabel = "bystander"
	failingBuild   = "broken"
	// costlyBuild doubles the cost, which is not the headline.
	costlyBuild = "costly"
)

const (
	customMetrics = `
customMetrics: [{name: saw, regex: 'saw (\d+)'}, {name: cost, regex: 'cost (\d+)'}]`
	tunedSpec = `
profiles: [default, low, high]
builds: [good, broken]
exclude: [{build: broken, profile: default}, {build: broken, profile: high}]
repetitions: 2
stopAfterFailures: 0` + customMetrics
	// gatedSpec keeps the limit of its first metric, and breaks that of its second.
	gatedSpec = `
builds: [good, costly]
repetitions: 2
metrics: [{name: saw, max: 100}, {name: cost, max: 150}]` + customMetrics
)

// specs are those of the Benchmarks that compete.
var specs = [...]string{tunedSpec, tunedSpec, gatedSpec}

// profiles has each profile's swappiness.
var profiles = map[string]v1alpha1.Text{"low": "1", "high": "99"}

func asFound(swappiness string) bool { return swappiness == "60" || swappiness == foreignValue }

// world is three pool nodes with agents, one node outside the pool, and three Benchmarks that compete.
type world struct {
	stack.T
	*checker
	random     *rand.Rand
	agents     map[string]*lab.Agent
	benchmarks [len(specs)]*v1alpha1.Benchmark
	// made numbers the objects that the test creates.
	made int
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, seed)), agents: map[string]*lab.Agent{}}
	w.T = stack.New(t, lab.Options{}, stack.Options{DefaultScheduler: true, Flags: []string{"--start-deadline=15s"}})
	w.checker = newChecker(w.T)
	w.AddPool("pool", 3)
	w.Must(w.AddSimulatedNode(t.Context(), lab.NodeObject(outsideNode, nil)))
	for i := range 3 {
		name := fmt.Sprint("pool-", i)
		agent, err := w.StartReadyAgent(t.Context(), name)
		w.Must(err)
		w.agents[name] = agent
	}
	w.Must(w.SimulateKubelets(w.behave))
	for name := range profiles {
		w.Create(profile(name))
	}
	w.Create(bystander("resident", "pool-0"), &v1alpha1.BenchNode{ObjectMeta: named(outsideNode)})
	return w
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func profile(name string) *v1alpha1.TuningProfile {
	return &v1alpha1.TuningProfile{ObjectMeta: named(name), Spec: v1alpha1.TuningProfileSpec{
		NodeTuning: v1alpha1.NodeTuning{Settings: v1alpha1.Settings{swappinessSetting: profiles[name]}},
	}}
}

func bystander(name, node string) *corev1.Pod {
	pod := stack.OrdinaryPod(name)
	pod.Labels = map[string]string{bystanderLabel: "true"}
	pod.Spec.NodeName = node
	return pod
}

func (w *world) behave(pod *corev1.Pod) lab.PodRun {
	if pod.Labels[v1alpha1.LabelTrial] == "" {
		return lab.PodRun{UntilDeleted: true}
	}
	swappiness := w.agents[pod.Spec.NodeName].Read(swappinessFile)
	build := pod.Spec.Containers[0].Args[0]
	cost := 100
	if build == costlyBuild {
		cost *= 2
	}
	run := lab.PodRun{Duration: 200 * time.Millisecond, Log: fmt.Sprintf("saw %s\ncost %d\n", swappiness, cost)}
	if build == failingBuild {
		run.ExitCode = 1
	}
	return run
}

func isFinished(status v1alpha1.BenchmarkStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionFinished)
}

// keepBusy replaces each Benchmark that has finished or is gone, in a namespace of its own.
func (w *world) keepBusy() {
	for i, benchmark := range w.benchmarks {
		if benchmark != nil {
			err := w.Refresh(benchmark)
			w.Must(client.IgnoreNotFound(err))
			if err == nil && !isFinished(benchmark.Status) {
				continue
			}
			w.checkGate(benchmark)
			w.Remove(benchmark)
		}
		w.made++
		benchmark = w.Benchmark(fmt.Sprint("load-", w.made), specs[i])
		benchmark.Namespace = benchmark.Name
		benchmark.Spec.Workload.Template = stack.Script("{{ .build }}")
		w.Must(w.CreateNamespace(w.Context(), benchmark.Namespace))
		w.Create(benchmark)
		w.benchmarks[i] = benchmark
	}
}

// checkGate runs the gate of a Benchmark that has one, and that has finished or is gone.
func (w *world) checkGate(benchmark *v1alpha1.Benchmark) {
	if len(benchmark.Spec.Metrics) == 0 {
		return
	}
	gate := w.Command("status", benchmark.Name, "--namespace", benchmark.Namespace, "--watch")
	output, _ := gate.CombinedOutput() // The exit code is checked next.
	w.onGate(benchmark.Name, gate.ProcessState.ExitCode(), output)
}

// settle lets the Benchmarks finish, and checks that the cluster is as it was.
func (w *world) settle() {
	for i, benchmark := range w.benchmarks {
		if benchmark == nil {
			continue
		}
		for !isFinished(benchmark.Status) {
			before := benchmark.Status.Progress
			w.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
				return status.Progress != before || isFinished(status)
			})
		}
		w.AwaitNoWorkloads(benchmark)
		w.checkGate(benchmark)
		w.Remove(benchmark)
		w.benchmarks[i] = nil
	}
	w.AwaitFree("")
	for name, agent := range w.agents {
		if value := agent.Read(swappinessFile); !asFound(value) {
			w.mu.Lock()
			w.breach(alwaysPutBack, "%s is free and has swappiness %s", name, value)
			w.mu.Unlock()
		}
	}
	w.sync()
}

// sync returns a version that the checker has reached in the watches that it compares.
func (w *world) sync() int {
	return w.catchUp(w.T,
		bystander("resident", ""),
		&corev1.Node{ObjectMeta: named(outsideNode)},
		&v1alpha1.BenchNode{ObjectMeta: named(outsideNode)})
}

func (w *world) podsOn(node string) []corev1.Pod {
	var pods corev1.PodList
	onNode := client.MatchingFields{"spec.nodeName": node}
	w.Must(w.Client.List(w.Context(), &pods, client.HasLabels{v1alpha1.LabelTrial}, onNode))
	return pods.Items
}

var steps = []string{"reserve", "tune", "bind", "collect", "restore"}

// stepOf names how far a node has come with a trial.
func stepOf(bench *v1alpha1.BenchNode) string {
	spec := bench.Spec
	status := bench.Status.Run
	switch {
	case spec.Hold == nil:
		return ""
	case spec.Hold.Releasing:
		return "restore"
	case spec.Run.Ended:
		return "collect"
	case status == nil || status.ID != spec.Run.ID:
		return "reserve"
	case status.Phase == v1alpha1.RunPreparing:
		return "tune"
	case status.Phase == v1alpha1.RunReady:
		return "bind"
	}
	return ""
}

// awaitStep returns a node that has just reached the step.
// After some seconds any node will do, since the last fault may have stalled them all.
func (w *world) awaitStep(step string) (node string, reached bool) {
	deadline := time.After(3 * time.Second)
	for {
		select {
		case bench := <-w.steps:
			if stepOf(bench) == step {
				return bench.Name, true
			}
		case <-deadline:
			return fmt.Sprint("pool-", w.random.IntN(len(w.agents))), false
		}
	}
}
