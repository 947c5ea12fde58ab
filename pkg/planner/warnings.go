package planner

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/pkg/planner/internal/trialcache"
)

const byObject = "object"

// warningIndex watches the cluster's warning Events, which alone say why a pod is not created or set up.
// The API server has no cache of Events, so a list for each waiting trial would read them all from etcd.
type warningIndex struct {
	informer toolscache.SharedIndexInformer
}

func newWarningIndex(core corev1client.CoreV1Interface) (warningIndex, error) {
	// The reasons that are left out are the most frequent, and a pod's status says as much.
	selector := fields.ParseSelectorOrDie("type=Warning,reason!=FailedScheduling,reason!=BackOff,reason!=Unhealthy")
	events := toolscache.NewListWatchFromClient(core.RESTClient(), "events", metav1.NamespaceAll, selector)
	informer := toolscache.NewSharedIndexInformer(events, &corev1.Event{}, 0, toolscache.Indexers{byObject: objectKeysOf})
	return warningIndex{informer: informer}, informer.SetTransform(trimEvent)
}

// Start implements manager.Runnable. Nothing waits for the first list: until then, there are no warnings.
func (index warningIndex) Start(ctx context.Context) error {
	index.informer.RunWithContext(ctx)
	return nil
}

// trimEvent keeps what a Warning needs, and puts the latest of an Event's times in LastTimestamp.
func trimEvent(object any) (any, error) {
	event, ok := object.(*corev1.Event)
	if !ok {
		return object, nil
	}
	lastSeen := event.LastTimestamp
	if event.Series != nil {
		lastSeen = metav1.Time(event.Series.LastObservedTime)
	}
	if lastSeen.IsZero() {
		lastSeen = event.CreationTimestamp
	}
	identity := metav1.ObjectMeta{Namespace: event.Namespace, Name: event.Name, ResourceVersion: event.ResourceVersion}
	return &corev1.Event{
		ObjectMeta:     identity,
		InvolvedObject: event.InvolvedObject,
		Reason:         event.Reason,
		Message:        outcome.Shorten(event.Message),
		LastTimestamp:  lastSeen,
	}, nil
}

// objectKeysOf indexes a pod's Event by the pod's UID. Any other is indexed by its object's name and by each
// part of that before a hyphen, because controllers name what they make after its owner, as a JobSet does its Jobs.
func objectKeysOf(object any) ([]string, error) {
	event := object.(*corev1.Event)
	involved := event.InvolvedObject
	if involved.Kind == "Pod" {
		return []string{event.Namespace + "/" + string(involved.UID)}, nil
	}
	var keys []string
	parts := strings.Split(involved.Name, "-")
	for i := range parts {
		keys = append(keys, event.Namespace+"/"+strings.Join(parts[:i+1], "-"))
	}
	return keys, nil
}

// source reports the Trials that a warning about a workload may concern. Those whose pods have nodes are polled.
func (index warningIndex) source(trials *trialcache.Cache) source.Source {
	toTrials := func(_ context.Context, event client.Object) []reconcile.Request {
		var requests []reconcile.Request
		keys, _ := objectKeysOf(event) // It returns no error.
		for _, key := range keys {
			namespace, name, _ := strings.Cut(key, "/")
			trial := client.ObjectKey{Namespace: namespace, Name: name}
			if trials.Get(trial) != nil {
				requests = append(requests, reconcile.Request{NamespacedName: trial})
			}
		}
		return requests
	}
	return &source.Informer{Informer: index.informer, Handler: handler.EnqueueRequestsFromMapFunc(toTrials)}
}

// about returns the warnings about a trial's objects.
func (index warningIndex) about(observed *outcome.Observation) []outcome.Warning {
	warnings := index.withKey(observed.Trial.Namespace + "/" + observed.Trial.Name)
	for _, pod := range observed.Pods {
		warnings = slices.Concat(warnings, index.withKey(pod.Namespace+"/"+string(pod.UID)))
	}
	return warnings
}

func (index warningIndex) withKey(key string) []outcome.Warning {
	// The only error is an unknown index.
	objects, _ := index.informer.GetIndexer().ByIndex(byObject, key)
	var warnings []outcome.Warning
	for _, object := range objects {
		event := object.(*corev1.Event)
		warnings = append(warnings, outcome.Warning{
			Kind:     event.InvolvedObject.Kind,
			UID:      event.InvolvedObject.UID,
			Reason:   event.Reason,
			Message:  event.Message,
			LastSeen: event.LastTimestamp.Time,
		})
	}
	return warnings
}
