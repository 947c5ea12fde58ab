// Package triallogs prints the logs of a Benchmark's trials, from wherever they are by now:
// a pod, the archive, or the end that a Trial keeps.
package triallogs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const pollInterval = time.Second

// Options say which logs to print.
type Options struct {
	Failed, Server, Follow bool
	// Variant has values that a trial's variant must have, as in build=pr.
	Variant string
	// Archive replaces the address that the Trials record.
	Archive string
	Warn    func(...string)
}

// printer prints each log once.
type printer struct {
	Options
	client  *cluster.Client
	pods    corev1client.PodInterface
	archive *archive.Fetcher
	out     *output
	// trial is set if only that one is asked for.
	trial string

	// printed has the trials whose logs have been printed, or are being followed.
	printed sets.Set[types.UID]
	// followed has the containers of those, by pod UID and name.
	followed  sets.Set[string]
	following sync.WaitGroup
	notKept   int
}

// Print prints the logs of the Benchmark or the Trial of that name.
func Print(ctx context.Context, w io.Writer, c *cluster.Client, name string, options Options) error {
	core, err := corev1client.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	p := &printer{
		Options:  options,
		client:   c,
		pods:     core.Pods(c.Namespace),
		archive:  archive.NewFetcher(options.Archive),
		out:      &output{w: w},
		printed:  sets.New[types.UID](),
		followed: sets.New[string](),
	}
	defer p.archive.Close()
	trial, err := kube.Find[v1alpha1.Trial](ctx, c, c.Key(name))
	if err != nil {
		return cluster.ExplainNoKind(err)
	}
	if trial != nil {
		p.trial = name
		name = trial.Spec.Benchmark
	}
	return p.printAll(ctx, name)
}

func (p *printer) printAll(ctx context.Context, benchmark string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		finished, err := p.printNew(ctx, benchmark)
		return finished || !p.Follow, err
	})
	if err != nil {
		cancel()
	}
	p.following.Wait()
	if p.notKept > 0 {
		p.Warn(fmt.Sprintf("no log is kept of %s: a Trial has the end of its logs if it failed or is in the first "+
			"block, and an archive has the whole logs", humanize.Count(p.notKept, "trial")))
	}
	if err == nil && p.printed.Len() == 0 {
		p.Warn("no such trial has run")
	}
	return errors.Join(err, p.out.err)
}

// printNew prints the logs that have appeared since the last call, and reports whether no more will.
func (p *printer) printNew(ctx context.Context, name string) (finished bool, err error) {
	benchmark, err := p.client.Benchmark(ctx, name)
	if err != nil {
		return false, err
	}
	if p.Server && benchmark.Spec.Workload.Server == "" {
		return false, fmt.Errorf("%s has no workload.server", name)
	}
	trials, err := p.client.Trials(ctx, benchmark)
	if err != nil {
		return false, err
	}
	selected := lo.Filter(trials, p.selects)
	slices.SortStableFunc(selected, func(a, b v1alpha1.Trial) int {
		return a.Status.StartTime.Compare(b.Status.StartTime.Time)
	})
	for _, trial := range selected {
		if trial.Status.Outcome != "" {
			p.printKept(ctx, &trial)
		} else if err := p.printLive(ctx, &trial); err != nil {
			return false, err
		}
	}
	onlyTrialEnded := p.trial != "" && len(selected) > 0 && selected[0].Status.Outcome != ""
	return cluster.HasFinished(benchmark) || onlyTrialEnded, nil
}

func (p *printer) selects(trial v1alpha1.Trial, _ int) bool {
	_, superseded := trial.Labels[v1alpha1.LabelSuperseded]
	switch {
	case trial.Status.StartTime == nil:
		return false
	case p.Failed && trial.Status.Outcome != v1alpha1.OutcomeFailed:
		return false
	case p.trial != "":
		return trial.Name == p.trial
	}
	return !superseded && variant.Parse(trial.Spec.Variant).Includes(variant.Parse(p.Variant))
}
