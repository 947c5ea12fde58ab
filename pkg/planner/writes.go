package planner

import (
	"context"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (p *planner) createTrial(ctx context.Context, trial *v1alpha1.Trial) error {
	err := p.client.Create(ctx, trial)
	if apierrors.IsAlreadyExists(err) {
		// The cache is behind, and so is whatever else was decided from it.
		return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("trials").GroupResource(), trial.Name, err)
	}
	if err != nil {
		return err
	}
	p.trials.Await(ctx, trial)
	return nil
}

// stopHolding removes the label by which finished Trials keep their group's nodes.
func (p *planner) stopHolding(ctx context.Context, trials []*v1alpha1.Trial) error {
	var holding []*v1alpha1.Trial
	for _, trial := range trials {
		if isFinished(trial) && trial.Labels[v1alpha1.LabelHolding] != "" {
			holding = append(holding, trial)
		}
	}
	return inParallel(ctx, holding, func(ctx context.Context, trial *v1alpha1.Trial) error {
		return p.setFlagLabel(ctx, trial, v1alpha1.LabelHolding, false)
	})
}

// deleteUnfinished deletes the Trials that have no outcome.
func (p *planner) deleteUnfinished(ctx context.Context, trials []*v1alpha1.Trial) error {
	for _, trial := range trials {
		if isFinished(trial) {
			continue
		}
		// If the trial has ended meanwhile, this keeps its result from being lost.
		unchanged := client.Preconditions{ResourceVersion: &trial.ResourceVersion}
		if err := p.client.Delete(ctx, trial.DeepCopy(), unchanged); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// setFlagLabel sets a label to "true", or removes it.
func (p *planner) setFlagLabel(ctx context.Context, trial *v1alpha1.Trial, key string, present bool) error {
	changed := trial.DeepCopy()
	if present {
		metav1.SetMetaDataLabel(&changed.ObjectMeta, key, "true")
	} else {
		delete(changed.Labels, key)
	}
	if err := p.client.Patch(ctx, changed, client.MergeFrom(trial)); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.trials.Await(ctx, changed)
	return nil
}

func inParallel(
	ctx context.Context, trials []*v1alpha1.Trial, write func(context.Context, *v1alpha1.Trial) error,
) error {
	var writes errgroup.Group
	writes.SetLimit(maxParallelWrites)
	for _, trial := range trials {
		writes.Go(func() error { return write(ctx, trial) })
	}
	return writes.Wait()
}

func (p *planner) setTrialStatus(ctx context.Context, trial *v1alpha1.Trial, status v1alpha1.TrialStatus) error {
	if equality.Semantic.DeepEqual(trial.Status, status) {
		return nil
	}
	trial.Status = status
	if err := p.client.Status().Update(ctx, trial); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.trials.Await(ctx, trial)
	return nil
}
