package planner

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// start creates the trial's server, or once that is ready its workload. It returns a
// Termination if the object is refused, and sets the Blocker if a later attempt may succeed.
func (p *planner) start(ctx context.Context, observed *outcome.Observation) (*outcome.Termination, error) {
	trial := observed.Trial
	current := observed.Plan
	needsServer := current.HasServer() && observed.Server() == nil
	serverIsStarting := observed.Server() != nil && observed.ServerAddress() == ""
	if current.HasServer() && serverIsStarting {
		return nil, nil
	}
	if unstarted, err := p.isUnstarted(ctx, trial); err != nil || !unstarted {
		return nil, err
	}

	var object *unstructured.Unstructured
	var err error
	if needsServer {
		object, err = current.Server(trial)
	} else {
		object, err = current.Workload(trial, observed.ServerAddress())
	}
	if err != nil {
		return outcome.Failed(v1alpha1.ReasonWorkloadRefused, "%v", err), nil
	}
	owner := metav1.NewControllerRef(trial, v1alpha1.GroupVersion.WithKind("Trial"))
	object.SetOwnerReferences([]metav1.OwnerReference{*owner})

	switch err := p.client.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)); {
	case isRefusal(err):
		return outcome.Failed(v1alpha1.ReasonWorkloadRefused, "%v", err), nil
	case err != nil:
		if apierrors.IsAlreadyExists(err) {
			err = errors.Join(err, p.removeLeftover(ctx, trial, object))
		}
		observed.Blocker = outcome.Failed(v1alpha1.ReasonWorkloadRefused, "creating the %s: %v", object.GetKind(), err)
	case !needsServer:
		observed.Workload = object
	}
	return nil, nil
}

// isUnstarted asks the API server whether the Trial still has no workload. In the cache, a
// trial that has already run and been cleaned up can look the same as a new one.
func (p *planner) isUnstarted(ctx context.Context, trial *v1alpha1.Trial) (bool, error) {
	latest, err := kube.Find[v1alpha1.Trial](ctx, p.apiReader, client.ObjectKeyFromObject(trial))
	if err != nil || latest == nil {
		return false, err
	}
	return latest.UID == trial.UID && !isFinished(latest) && latest.Status.Workload == nil, nil
}

// removeLeftover deletes the object if a deleted Trial of the same name made it. The garbage collector
// misses a Trial that is made again while its watch is down. Our own object stays: the cache will show it.
func (p *planner) removeLeftover(ctx context.Context, trial *v1alpha1.Trial, wanted *unstructured.Unstructured) error {
	found := &unstructured.Unstructured{}
	found.SetGroupVersionKind(wanted.GroupVersionKind())
	if err := p.apiReader.Get(ctx, client.ObjectKeyFromObject(wanted), found); err != nil {
		return client.IgnoreNotFound(err)
	}
	isLeftover := found.GetLabels()[v1alpha1.LabelTrial] == trial.Name && !metav1.IsControlledBy(found, trial)
	if !isLeftover {
		return nil
	}
	sameObject := client.Preconditions{UID: new(found.GetUID())}
	return client.IgnoreNotFound(p.client.Delete(ctx, found, sameObject, inBackground))
}

// isRefusal reports whether asking again would get the same error.
func isRefusal(err error) bool {
	if apierrors.IsForbidden(err) {
		// A quota frees up as other workloads end.
		return !strings.Contains(err.Error(), "exceeded quota")
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}
