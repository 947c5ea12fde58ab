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
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// start creates the server, or once that is ready the workload.
func (p *planner) start(ctx context.Context, run *outcome.Run) (*outcome.Verdict, error) {
	render, isServer := run.Plan.Workload, run.Plan.HasServer() && run.Server() == nil
	site := plan.Site{ServerAddress: run.ServerAddress()}
	if isServer {
		render = run.Plan.Server
	} else if run.Plan.HasServer() && site.ServerAddress == "" {
		return nil, nil
	}
	// Only the API server knows that this trial has not already run and been cleaned up.
	latest, err := kube.Find[v1alpha1.Trial](ctx, p.live, client.ObjectKeyFromObject(run.Trial))
	if err != nil || latest == nil || latest.UID != run.Trial.UID || latest.Status.Outcome != "" || latest.Status.Workload != nil {
		return nil, err
	}
	object, err := render(run.Trial, site)
	if err != nil {
		return outcome.Failed(v1alpha1.ReasonWorkloadRefused, "%v", err), nil
	}
	object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(run.Trial, v1alpha1.GroupVersion.WithKind("Trial"))})
	switch err := p.client.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict)); {
	case isRefusal(err):
		return outcome.Failed(v1alpha1.ReasonWorkloadRefused, "%v", err), nil
	case err != nil:
		if apierrors.IsAlreadyExists(err) {
			err = errors.Join(err, p.removeLeftover(ctx, run.Trial, object))
		}
		run.Obstacle = outcome.Failed(v1alpha1.ReasonWorkloadRefused, "creating the %s: %v", object.GetKind(), err)
	case !isServer:
		run.Workload = object
	}
	return nil, nil
}

// removeLeftover deletes the object if a deleted Trial of the same name made it. The garbage collector
// misses a Trial that is made again while its watch is down. Our own object stays: the cache will show it.
func (p *planner) removeLeftover(ctx context.Context, t *v1alpha1.Trial, wanted *unstructured.Unstructured) error {
	found := &unstructured.Unstructured{}
	found.SetGroupVersionKind(wanted.GroupVersionKind())
	err := p.live.Get(ctx, client.ObjectKeyFromObject(wanted), found)
	if err == nil && found.GetLabels()[v1alpha1.LabelTrial] == t.Name && !metav1.IsControlledBy(found, t) {
		err = p.client.Delete(ctx, found, client.Preconditions{UID: new(found.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	}
	return client.IgnoreNotFound(err)
}

// isRefusal reports whether asking again would get the same answer. A quota may have room later.
func isRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || (apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "exceeded quota"))
}
