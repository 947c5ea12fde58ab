package upgrade

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// recordedKinds has owners before their dependents, so that the garbage collector never sees an orphan in a restore.
var recordedKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Node"},
	v1alpha1.GroupVersion.WithKind("TuningProfile"),
	v1alpha1.GroupVersion.WithKind("SearchSpace"),
	v1alpha1.GroupVersion.WithKind("WorkloadKind"),
	v1alpha1.GroupVersion.WithKind("BenchNode"),
	v1alpha1.GroupVersion.WithKind("Benchmark"),
	v1alpha1.GroupVersion.WithKind("Trial"),
	{Group: "batch", Version: "v1", Kind: "Job"},
	{Version: "v1", Kind: "Pod"},
}

// recorder runs the release's binary, which $QUIETBENCH_BINARY names, and saves what it writes.
type recorder struct {
	stack.T
	stateDir, archiveDir string
}

func record(t *testing.T, release string) {
	r := recorder{stateDir: filepath.Join(release, "state"), archiveDir: t.TempDir()}
	lab.Check(t, os.Mkdir(r.stateDir, 0o755))
	cluster := lab.New(t, lab.Options{NoCRDs: true})
	lab.Check(t, cluster.ApplyFiles(t.Context(), filepath.Join(release, "crds", "*.yaml")))
	running, err := stack.Start(t.Context(), cluster, stack.Options{
		// The hold must not have expired, however much later the test runs.
		Flags:        []string{"--max-hold=876000h"},
		PlannerFlags: []string{"--archive=file://" + r.archiveDir},
	})
	lab.Check(t, err)
	r.T = stack.T{TB: t, Stack: running}

	r.Must(r.AddSimulatedNode(t.Context(), lab.NodeObject(nodeName, stack.Pool())))
	agent, err := r.StartReadyAgent(t.Context(), nodeName)
	r.Must(err)
	r.Must(agent.Write(swappiness, originalSwappiness))
	r.Must(r.SimulateKubelets(printRate))
	r.Must(r.ApplyFiles(t.Context(), "testdata/scenario.yaml"))
	for _, name := range finished {
		r.AwaitFinished(benchmark(name), v1alpha1.BenchmarkSucceeded)
		r.AwaitNoWorkloads(benchmark(name))
	}
	r.runUntilHalfFinished(agent)
	r.Planner.Kill()
	r.Extender.Kill()
	agent.Kill()

	r.saveObjects()
	r.saveResults()
	r.saveMachine(agent.Machine)
	r.Must(os.CopyFS(filepath.Join(r.stateDir, "archive"), os.DirFS(r.archiveDir)))
}

// runUntilHalfFinished returns while the first trial of a later block runs on the tuned node. Had it
// been the second, the first would rightly run again after the upgrade, to be paired under one hold.
func (r recorder) runUntilHalfFinished(agent *lab.Agent) {
	var started atomic.Int32
	var stuck atomic.Bool
	r.Must(r.SimulateKubelets(func(pod *corev1.Pod) lab.PodRun {
		earlier := started.Add(1) - 1
		startsLaterBlock := earlier > 0 && earlier%2 == 0
		if startsLaterBlock && agent.Read(swappiness) != originalSwappiness {
			stuck.Store(true)
			return lab.PodRun{UntilDeleted: true}
		}
		return printRate(pod)
	}))
	r.Patch(benchmark(unfinished), "spec: {suspend: null}")
	r.Eventually(func() error {
		unsettled := func(trial v1alpha1.Trial) bool {
			return trial.Status.Log == "" && trial.Status.Phase != v1alpha1.TrialRunning
		}
		if !stuck.Load() || slices.ContainsFunc(r.Trials(benchmark(unfinished)), unsettled) {
			return errors.New("the Benchmark is not half finished")
		}
		return nil
	})
}

func (r recorder) saveObjects() {
	var documents []string
	for _, kind := range recordedKinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		r.Must(r.Client.List(r.Context(), list))
		for _, object := range list.Items {
			object.SetResourceVersion("")
			object.SetManagedFields(nil)
			document, err := yaml.Marshal(object.Object)
			r.Must(err)
			documents = append(documents, string(document))
		}
	}
	r.save("objects.yaml", strings.Join(documents, "---\n"))
}

func (r recorder) saveResults() {
	for _, name := range finished {
		for _, format := range savedFormats {
			file := r.save("results/"+name+"."+format, r.Output("", "results", name, "-o", format))
			r.save("results/"+name+"."+format+".compared", r.Output("", "compare", file, "-o", "json"))
		}
	}
}

func (r recorder) saveMachine(machine *lab.Machine) {
	for _, path := range machine.Changed() {
		r.save("machine"+path, machine.Read(path)+"\n")
	}
	journals, err := filepath.Glob(filepath.Join(machine.Dir, "state", "journal-*"))
	r.Must(err)
	for _, journal := range journals {
		content, err := os.ReadFile(journal)
		r.Must(err)
		r.save("machine/state/"+filepath.Base(journal), string(content))
	}
}

// save writes a file of the state and returns its path. Logs' URLs get a directory that is the same on any machine.
func (r recorder) save(name, content string) string {
	path := filepath.Join(r.stateDir, name)
	r.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.Must(os.WriteFile(path, []byte(strings.ReplaceAll(content, r.archiveDir, "/archive")), 0o644))
	return path
}
