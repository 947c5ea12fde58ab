package nto

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/test/lab"
)

// release is what differs between the operator's versions, by its pkg/operator/controller.go and
// pkg/tuned/controller.go.
type release struct {
	name string
	// hasObservedGeneration is true if a Profile's status has that field.
	hasObservedGeneration bool
	// annotatesProfiles is true if each change to a Tuned also changes an annotation of every Profile.
	annotatesProfiles bool
}

var (
	newest   = release{name: "main", hasObservedGeneration: true, annotatesProfiles: true}
	releases = []release{{name: "4-17"}, {name: "4-19", hasObservedGeneration: true}, newest}
)

// The values of the Degraded condition. Outside a deferred update, the message has nothing of what TuneD printed.
var (
	noWarnings = metav1.Condition{Type: "Degraded", Status: metav1.ConditionFalse, Reason: "AsExpected"}
	warnings   = metav1.Condition{
		Type: "Degraded", Status: metav1.ConditionFalse, Reason: "TunedWarning", Message: "TuneD stderr: ",
	}
	errorsLogged = metav1.Condition{
		Type: "Degraded", Status: metav1.ConditionTrue, Reason: "TunedError", Message: "TuneD stderr: ",
	}
)

// standInStatus is a Profile's status as the operator's daemon writes it.
type standInStatus struct {
	TunedProfile       string             `json:"tunedProfile"`
	Conditions         []metav1.Condition `json:"conditions"`
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
}

func (s *standIn) list(kind string) []unstructured.Unstructured {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(newObject(kind).GroupVersionKind())
	lab.Check(s, s.List(s.Context(), list, client.InNamespace(tunedconf.Namespace)))
	return list.Items
}

// choose is the operator's part. It also lists every Tuned in every node's Profile,
// which raises the generation of Profiles that are not concerned.
func (s *standIn) choose(name string) {
	s.patch(s.profile(), `{"spec": {"config": {"tunedProfile": %q}}}`, name)
	var all string
	for _, tuned := range s.list(tunedKind) {
		all += tuned.GetName() + " "
	}
	for _, object := range s.list(profileKind) {
		lab.Check(s, s.Patch(s.Context(), &object, mergePatch(`{"spec": {"profile": [{"name": %q}]}}`, all)))
		if s.release.annotatesProfiles {
			lab.Check(s, s.Patch(s.Context(), &object, mergePatch(`{"metadata": {"annotations": {"deps": %q}}}`, all)))
		}
	}
}

// report is the part of the node's daemon, which writes only if the profile or a condition has changed.
func (s *standIn) report(name string, degraded metav1.Condition) {
	object := s.profile()
	lab.Check(s, s.Get(s.Context(), client.ObjectKeyFromObject(object), object))
	var stored struct {
		Status standInStatus `json:"status"`
	}
	lab.Check(s, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &stored))
	applied := metav1.Condition{Type: "Applied", Status: metav1.ConditionTrue}
	status := standInStatus{TunedProfile: name, Conditions: []metav1.Condition{applied, degraded}}
	if stored.Status.TunedProfile == name && reflect.DeepEqual(stored.Status.Conditions, status.Conditions) {
		return
	}
	if s.release.hasObservedGeneration {
		status.ObservedGeneration = object.GetGeneration()
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&status)
	lab.Check(s, err)
	object.Object["status"] = fields
	lab.Check(s, s.Status().Update(s.Context(), object))
}

func (s *standIn) apply(name string) {
	s.choose(name)
	s.report(name, noWarnings)
}
