package nto

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

const ownProfile = "openshift-node"

// standInKind has the operator's names and status subresource, and no schema.
const standInKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.tuned.openshift.io}
spec:
  group: tuned.openshift.io
  scope: Namespaced
  names: {plural: %[1]s, kind: %[2]s}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// brokenWebhook makes the API server fail to create the Tuned objects that have a label.
const brokenWebhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: broken}
webhooks:
- name: broken.quietbench.dev
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: "https://%s/"}
  objectSelector: {matchLabels: {%q: %q}}
  rules: [{apiGroups: [tuned.openshift.io], apiVersions: [v1], resources: [tuneds], operations: [CREATE]}]
`

// standIn plays the extender and the operator for one node, a step at a time.
type standIn struct {
	*testing.T
	client.Client
	name    string
	release release
	runs    int
}

func mergePatch(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

func (s *standIn) patch(object client.Object, format string, args ...any) {
	s.Helper()
	object.SetName(s.name)
	lab.Check(s, s.Patch(s.Context(), object, mergePatch(format, args...)))
}

func (s *standIn) profile() *unstructured.Unstructured {
	object := newObject(profileKind)
	object.SetNamespace(tunedconf.Namespace)
	object.SetName(s.name)
	return object
}

func (s *standIn) ask(tuning string) {
	s.runs++
	s.patch(&v1alpha1.BenchNode{}, `{"spec": {"run": {"id": "run-%d", %s},
		"hold": {"id": "h", "namespace": "n", "group": "g", "pool": "p", "nodes": 1,
		"since": "2020-01-01T00:00:00Z", "expires": "2200-01-01T00:00:00Z"}}}`, s.runs, tuning)
}

func (s *standIn) endHold() {
	s.patch(&v1alpha1.BenchNode{}, `{"spec": {"run": null, "hold": null}}`)
}

// await waits until the status of the latest spec, in a line, has the text.
func (s *standIn) await(text string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	lab.Check(s, lab.Await(ctx, func(ctx context.Context) error {
		var node v1alpha1.BenchNode
		if err := s.Get(ctx, client.ObjectKey{Name: s.name}, &node); err != nil {
			return err
		}
		line := "no run"
		if run := node.Status.Run; run != nil {
			line = string(run.Phase) + ": " + run.Message
		}
		if restored := meta.FindStatusCondition(node.Status.Conditions, v1alpha1.ConditionRestored); restored != nil {
			line += "; " + restored.Reason + "; " + node.Status.ActiveProfile + "; " + restored.Message
		}
		if node.Status.ObservedGeneration != node.Generation || !strings.Contains(line, text) {
			return fmt.Errorf("the status is %q, want %q", line, text)
		}
		return nil
	}))
}

func (s *standIn) awaitTuned(count int) (first tunedconf.Object) {
	s.Helper()
	lab.Check(s, lab.Await(s.Context(), func(ctx context.Context) error {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(newObject(tunedKind).GroupVersionKind())
		if err := s.List(ctx, list, labelsFor(s.name)); err != nil {
			return err
		}
		if len(list.Items) != count {
			return fmt.Errorf("%d Tuned objects, want %d", len(list.Items), count)
		}
		if count == 0 {
			return nil
		}
		return runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[0].Object, &first)
	}))
	return first
}

const swappiness = `"settings": {"sysctl.vm.swappiness": "10"}`

func (s *standIn) ready() {
	s.ask(swappiness)
	s.apply(s.awaitTuned(1).Name)
	s.await("Ready")
}

// end ends a Ready run, and then its hold.
func (s *standIn) end() {
	s.Helper()
	s.patch(&v1alpha1.BenchNode{}, `{"spec": {"run": {"ended": true}}}`)
	s.await("Closed")
	s.endHold()
}

func (s *standIn) wantUnverified(want bool) {
	s.Helper()
	var node v1alpha1.BenchNode
	lab.Check(s, s.Get(s.Context(), client.ObjectKey{Name: s.name}, &node))
	if run := node.Status.Run; run.SettingsUnverified != want || len(run.Settings) > 0 {
		s.Errorf("the run is %+v", run)
	}
}

func (s *standIn) wantRestore() {
	s.Helper()
	s.awaitTuned(0)
	s.await("; Restoring")
	s.apply(ownProfile)
	s.endHold()
	s.await("no run; AsFound; " + ownProfile)
}

func TestAgainstAStandInOperator(t *testing.T) {
	cluster := lab.New(t, lab.Options{NoControllerManager: true})
	err := Run(t.Context(), cluster.Config, DefaultOptions())
	if err == nil || !strings.Contains(err.Error(), "no Node Tuning Operator") {
		t.Errorf("without the operator: %v", err)
	}
	kinds := fmt.Sprintf(standInKind, "tuneds", tunedKind) + "---" + fmt.Sprintf(standInKind, "profiles", profileKind)
	lab.Check(t, cluster.Apply(t.Context(), []byte(kinds)))
	lab.Check(t, cluster.CreateNamespace(t.Context(), tunedconf.Namespace))
	backend, err := cluster.StartQuietbench(t.Context(), "nto", "nto", "--timeout=4s")
	lab.Check(t, err)
	addNode := func(t *testing.T, name string, version release) *standIn {
		s := &standIn{T: t, Client: cluster.Client, name: name, release: version}
		labels := map[string]string{v1alpha1.LabelPool: "p", corev1.LabelHostname: name}
		lab.Check(t, cluster.AddSimulatedNode(t.Context(), lab.NodeObject(name, labels)))
		lab.Check(t, s.Create(t.Context(), s.profile()))
		s.apply(ownProfile)
		s.await("no run; AsFound; " + ownProfile)
		return s
	}
	scenario := func(name string, test func(*standIn)) {
		t.Run(name, func(t *testing.T) { test(addNode(t, name, newest)) })
	}

	for _, version := range releases {
		t.Run("two nodes on "+version.name, func(t *testing.T) {
			a, b := addNode(t, "a-"+version.name, version), addNode(t, "b-"+version.name, version)
			a.ready()
			b.ready()
			a.end()
			a.wantRestore()
			b.end()
			b.wantRestore()
			// The other node's Tuned has come and gone since this one last reported.
			a.ask(`"profile": "default"`)
			a.await("Ready")
			a.wantUnverified(false)
			a.endHold()
		})
	}
	scenario("slow-and-stale", func(s *standIn) {
		s.ask(swappiness)
		object := s.awaitTuned(1)
		data := object.Spec.Profile[0].Data
		if !strings.Contains(data, "include="+ownProfile) || !strings.Contains(data, "[sysctl]\nvm.swappiness=10\n") {
			s.Errorf("the profile is\n%s", data)
		}
		byHostname := tunedconf.Match{Label: corev1.LabelHostname, Value: s.name}
		if match := object.Spec.Recommend[0].Match; len(match) != 1 || match[0] != byHostname {
			s.Errorf("it matches %v", match)
		}
		s.await("Preparing: not done yet: the operator has chosen")
		s.choose(object.Name)
		s.await("Preparing: not done yet: the node has not reported on the profile; Tuned; " + ownProfile)
		s.report(object.Name, noWarnings)
		s.await("Ready")
		s.end()
		s.wantRestore()
	})
	scenario("degraded", func(s *standIn) {
		s.ask(swappiness)
		name := s.awaitTuned(1).Name
		s.choose(name)
		s.report(name, errorsLogged)
		s.await("Failed: TuneD reports TunedError")
		s.wantRestore()
	})
	scenario("skipped", func(s *standIn) {
		// A skipped setting gives a warning that names nothing, or no warning at all.
		for _, degraded := range []metav1.Condition{warnings, noWarnings} {
			s.ask(swappiness)
			name := s.awaitTuned(1).Name
			s.choose(name)
			s.report(name, degraded)
			s.await("Ready")
			s.wantUnverified(true)
			s.end()
			s.wantRestore()
		}
	})
	scenario("hosted", func(s *standIn) {
		s.patch(&corev1.Node{}, `{"metadata": {"labels": {"hypershift.openshift.io/nodePool": "workers"}}}`)
		s.ask(swappiness)
		s.await("Failed: the cluster has a hosted control plane")
		s.awaitTuned(0)
	})
	scenario("displaced", func(s *standIn) {
		s.ready()
		s.choose("another")
		s.await("Interrupted: the operator has chosen the profile another")
		s.wantRestore()
	})
	scenario("silent", func(s *standIn) {
		s.ask(swappiness)
		s.await("Failed: after 4s")
		s.awaitTuned(0)
	})
	scenario("called-off", func(s *standIn) {
		s.ask(`"tunedProfile": "network-latency"`)
		object := s.awaitTuned(1)
		if data := object.Spec.Profile[0].Data; !strings.Contains(data, "include=network-latency\n") {
			s.Errorf("the profile is\n%s", data)
		}
		s.endHold()
		s.await("; Restoring")
		// The node's own profile is still in its status, though TuneD may be applying ours.
		s.choose(object.Name)
		s.await("not done yet: the node has not reported on the profile")
		s.report(object.Name, noWarnings)
		s.wantRestore()
	})
	scenario("refused", func(s *standIn) {
		s.ask(`"settings": {"sysctl.vm.swappiness": "${f:exec:id}"}`)
		s.await("Failed: setting sysctl.vm.swappiness: TuneD would not take")
		s.awaitTuned(0)
	})
	scenario("api-error", func(s *standIn) {
		unused, err := lab.FreeAddress()
		lab.Check(s, err)
		lab.Check(s, cluster.Apply(s.Context(), fmt.Appendf(nil, brokenWebhook, unused, labelNode, hash(s.name))))
		// A webhook takes effect a moment after it is stored.
		probe := newObject(tunedKind)
		probe.SetNamespace(tunedconf.Namespace)
		probe.SetName("probe")
		probe.SetLabels(labelsFor(s.name))
		lab.Check(s, lab.Await(s.Context(), func(ctx context.Context) error {
			if err := s.Create(ctx, probe.DeepCopy(), client.DryRunAll); !apierrors.IsInternalError(err) {
				return fmt.Errorf("the webhook is not called yet: %w", err)
			}
			return nil
		}))
		s.ask(swappiness)
		s.await("Interrupted: the API server could not be used")
	})
	scenario("killed", func(s *standIn) {
		s.ready()
		lab.Check(s, backend.Restart())
		s.await("Interrupted")
		s.wantRestore()
	})
	scenario("stopped", func(s *standIn) {
		s.ready()
		lab.Check(s, backend.Stop())
		s.await("Interrupted: the back end was stopped")
		s.awaitTuned(0)
	})
}
