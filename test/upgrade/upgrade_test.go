package upgrade

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

var recordAs = flag.String("record", "", "record $QUIETBENCH_BINARY as the release of this `name`, and test nothing")

// upgrade is a lab with today's CRDs and a release's objects.
type upgrade struct {
	stack.T
	stateDir string
}

func TestUpgrade(t *testing.T) {
	if *recordAs != "" {
		record(t, filepath.Join(releasesDir, *recordAs))
		return
	}
	releases, err := os.ReadDir(releasesDir)
	lab.Check(t, err)
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			stateDir, err := filepath.Abs(filepath.Join(releasesDir, release.Name(), "state"))
			lab.Check(t, err)
			cluster := lab.New(t, lab.Options{})
			u := upgrade{T: stack.T{TB: t, Stack: &stack.Stack{Cluster: cluster}}, stateDir: stateDir}
			u.restoreObjects()
			u.checkResults()
			u.checkArchive()
			u.checkServers()
		})
	}
}

func (u upgrade) read(name string) string {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.stateDir, name))
	u.Must(err)
	return string(content)
}

// restoreObjects goes through etcd, because a Trial's name is a hash of its Benchmark's UID,
// and the API server would give a created Benchmark a new one.
func (u upgrade) restoreObjects() {
	for document := range strings.SplitSeq(u.read("objects.yaml"), "\n---\n") {
		object := &unstructured.Unstructured{}
		u.Must(yaml.Unmarshal([]byte(document), object))
		if object.GetKind() == "Node" {
			// It needs the address of this lab's simulated kubelet.
			node := &corev1.Node{}
			u.Must(yaml.Unmarshal([]byte(document), node))
			u.Must(u.AddSimulatedNode(u.Context(), node))
			continue
		}
		u.Must(u.Restore(u.Context(), object))
		if object.GroupVersionKind().Group == v1alpha1.GroupVersion.Group {
			u.checkOpensWhole(object, document)
		}
	}
}

// checkOpensWhole passes an object through today's CRD and Go type, either of which would drop a field that it lacks.
func (u upgrade) checkOpensWhole(recorded *unstructured.Unstructured, document string) {
	empty, err := u.Client.Scheme().New(recorded.GroupVersionKind())
	u.Must(err)
	object := empty.(client.Object)
	u.Must(u.Client.Get(u.Context(), client.ObjectKeyFromObject(recorded), object))
	u.Must(u.Client.Update(u.Context(), object, client.DryRunAll))
	object.GetObjectKind().SetGroupVersionKind(recorded.GroupVersionKind())
	current, err := json.Marshal(object)
	u.Must(err)
	requireSubset(u.TB, recorded.GetKind()+" "+recorded.GetName(), document, string(current))
}

// checkResults reads the results from the Trials and from each saved file.
func (u upgrade) checkResults() {
	for _, name := range finished {
		saved := "results/" + name + ".json"
		requireSubset(u.TB, "the results of "+name, u.read(saved), u.Output("", "results", name, "-o", "json"))
		reopened := u.Output("", "results", "-f", filepath.Join(u.stateDir, saved), "-o", "json")
		requireSubset(u.TB, saved, u.read(saved), reopened)

		for _, format := range savedFormats {
			file := "results/" + name + "." + format
			compared := u.Output("", "compare", filepath.Join(u.stateDir, file), "-o", "json")
			requireSubset(u.TB, "the estimates from "+file, u.read(file+".compared"), compared)
		}
	}
}

// checkArchive reads a metric that is only in the logs.
func (u upgrade) checkArchive() {
	const name = "comparison"
	reparsed := u.Output("", "results", name, "-o", "json",
		"--reparse", "--archive=file://"+u.stateDir+"/archive", `--regex=double=double (\d+)`)
	var results struct {
		Runs []struct {
			Name    string
			Metrics []v1alpha1.Metric
		}
	}
	u.Must(json.Unmarshal([]byte(reparsed), &results))
	metrics := map[string][]v1alpha1.Metric{}
	for _, run := range results.Runs {
		metrics[run.Name] = run.Metrics
	}
	for _, trial := range u.Trials(benchmark(name)) {
		isDouble := func(metric v1alpha1.Metric) bool { return metric.Value == 2*trial.Status.Metrics[0].Value }
		if !slices.ContainsFunc(metrics[trial.Name], isDouble) {
			u.Errorf("the archived log of %s gives %v", trial.Name, metrics[trial.Name])
		}
	}
}

// checkServers starts today's servers where the release's were killed.
func (u upgrade) checkServers() {
	before := map[string][]v1alpha1.Trial{unfinished: u.Trials(benchmark(unfinished))}
	for _, name := range finished {
		before[name] = u.Trials(benchmark(name))
	}
	machine := u.restoreMachine()
	u.Must(u.SimulateKubelets(printRate))
	_, err := u.StartAgent(u.Context(), nodeName, lab.AgentOptions{Machine: machine})
	u.Must(err)
	_, err = stack.Start(u.Context(), u.Cluster, stack.Options{})
	u.Must(err)

	for _, name := range finished {
		// The planner leaves a finished Benchmark alone. After an edit it plans again, with today's hashes.
		u.Patch(benchmark(name), "spec: {parallelism: 1}")
		u.checkNewTrials(name, before[name], 0)
	}
	// All that were recorded had finished, except the one that was interrupted.
	u.checkNewTrials(unfinished, before[unfinished], unfinishedTrials-(len(before[unfinished])-1))

	u.AwaitFree(nodeName)
	if got := machine.Read(swappiness); got != originalSwappiness {
		u.Errorf("swappiness is %s, and was %s before the release tuned the node", got, originalSwappiness)
	}
	if changed := machine.Changed(); !slices.Equal(changed, []string{swappiness}) {
		u.Errorf("these settings are not as at boot: %v", changed)
	}
}

// restoreMachine returns the node's machine as the release's agent left it.
func (u upgrade) restoreMachine() *lab.Machine {
	machine, err := u.BootMachine(u.Context(), nodeName)
	u.Must(err)
	files := os.DirFS(filepath.Join(u.stateDir, "machine"))
	u.Must(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return machine.Write(path, u.read("machine/"+path))
	}))
	if machine.Read(swappiness) == originalSwappiness {
		u.Fatal("the release did not leave the node tuned")
	}
	return machine
}

// checkNewTrials waits for a Benchmark to succeed, with the release's Trials kept and exactly wantNew added.
func (u upgrade) checkNewTrials(name string, before []v1alpha1.Trial, wantNew int) {
	added := map[types.UID]v1alpha1.Trial{}
	for _, trial := range u.AwaitFinished(benchmark(name), v1alpha1.BenchmarkSucceeded) {
		added[trial.UID] = trial
	}
	for _, old := range before {
		trial, kept := added[old.UID]
		if !kept || trial.Labels[v1alpha1.LabelSuperseded] != "" {
			u.Errorf("Trial %s is gone or superseded", old.Name)
		}
		delete(added, old.UID)
	}
	if len(added) != wantNew {
		u.Errorf("%s got %d new Trials, want %d", name, len(added), wantNew)
	}
}
