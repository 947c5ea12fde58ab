// Package nexttrial decides which trials to make next. It is a pure function of
// the plan and the Trials so far, so a planner that restarts carries on where
// the last one stopped.
package nexttrial

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxMisfits is how many trials that fit no node may wait out their patience without holding up the others.
const maxMisfits = 10

// Input is the state of one Benchmark.
type Input struct {
	Plan *plan.Plan
	// Trials are those that the plan calls current.
	Trials []*v1alpha1.Trial
	// Pools have the nodes that an everyNode Benchmark runs on, in name order. Each has enough for a group.
	Pools [][]string
	// FreeGroups is how many more groups the pool could take now.
	FreeGroups int
	Now        time.Time
	// Tuner is needed if the plan has a search.
	Tuner Tuner
}

// Decision is what to do now, and where the Benchmark stands after that.
type Decision struct {
	// Withdraw has waiting trials to delete, before those of Create are made.
	Withdraw, Create []*v1alpha1.Trial
	Counts           v1alpha1.TrialCounts
	// Done is true when nothing runs and nothing is left to run.
	Done bool
	// Reason and Failure say why a Benchmark that is done has failed.
	Reason, Failure string
}

// Next continues each block that holds nodes, and starts as many others as the pool and the parallelism allow.
func Next(in Input) Decision {
	spec := &in.Plan.Benchmark.Spec
	var d Decision
	in.Trials = slices.DeleteFunc(slices.Clone(in.Trials), func(trial *v1alpha1.Trial) bool {
		withdrawn := trial.Status.Outcome == "" && trial.Status.StartTime == nil && (spec.Suspend || in.stranded(trial))
		if withdrawn {
			d.Withdraw = append(d.Withdraw, trial)
		}
		return withdrawn
	})
	tally := count(in.Trials, in.Plan.Edition)
	limit := ptr.Deref(spec.StopAfterFailures, 3)
	// In a fleet the first failures may be the very nodes that are being looked for.
	stopped := limit > 0 && tally.Succeeded == 0 && tally.failedInEdition >= limit && (!spec.EveryNode || spec.StopAfterFailures != nil)

	lanes := lanesOf(in)
	var idle []*block
	var active, remaining int
	busyNodes := map[string]bool{}
	for _, l := range lanes {
		if !stopped {
			remaining += l.unplanned()
		}
		for _, b := range l.blocks() {
			if !stopped {
				remaining += b.remaining()
			}
			switch {
			case b.running():
			case b.remaining() == 0 || stopped || spec.Suspend:
				continue
			case b.group == "":
				idle = append(idle, b)
				continue
			default:
				d.Create = append(d.Create, b.next(tally.lastEnd))
			}
			active++
			busyNodes[l.node] = true
		}
	}
	// Round by round, so that an hour's drift falls on all scenarios alike.
	slices.SortStableFunc(idle, func(a, b *block) int { return cmp.Compare(a.number, b.number) })
	room := cmp.Or(int(spec.Parallelism), math.MaxInt) - active
	if !spec.EveryNode {
		// One block waits even if no node is free: that is its place in the queue.
		room = min(room, max(1, in.FreeGroups)-tally.unplaced+min(tally.misfits, maxMisfits))
	}
	for _, b := range idle {
		if room <= 0 {
			break
		}
		if !spec.EveryNode || !busyNodes[b.node] {
			d.Create = append(d.Create, b.next(tally.lastEnd))
			busyNodes[b.node] = true
			room--
		}
	}

	d.Counts = tally.TrialCounts
	d.Counts.Expected = int32(min(math.MaxInt32, len(in.Trials)+remaining))
	d.Counts.Active += int32(len(d.Create))
	d.Done = d.Counts.Active == 0 && remaining == 0
	if d.Done && stopped {
		d.Reason, d.Failure = v1alpha1.ReasonStoppedEarly, fmt.Sprintf("the first %d trials all failed: %s", tally.Failed, tally.lastFailure)
	} else if d.Done {
		d.Reason, d.Failure = missingResults(lanes)
	}
	return d
}

type tally struct {
	v1alpha1.TrialCounts
	// unplaced counts the groups that wait for their first nodes, and misfits those of them that fit none.
	unplaced, misfits int
	failedInEdition   int32
	lastEnd           time.Time
	lastFailure       string
}

func count(trials []*v1alpha1.Trial, edition string) tally {
	var t tally
	var failedAt time.Time
	for _, trial := range trials {
		switch trial.Status.Outcome {
		case v1alpha1.OutcomeSucceeded:
			t.Succeeded++
		case v1alpha1.OutcomeDisturbed:
			t.Disturbed++
		case v1alpha1.OutcomeFailed:
			if trial.Spec.Edition == edition {
				t.failedInEdition++
			}
			if t.Failed++; !endOf(trial).Before(failedAt) {
				failedAt, t.lastFailure = endOf(trial), trial.Status.Message
			}
		default:
			if t.Active++; trial.Status.StartTime == nil && trial.Spec.Group == trial.Name {
				if t.unplaced++; trial.Status.Reason == v1alpha1.ReasonNoSuitableNode {
					t.misfits++
				}
			}
		}
		if endOf(trial).After(t.lastEnd) {
			t.lastEnd = endOf(trial)
		}
	}
	return t
}

func endOf(trial *v1alpha1.Trial) time.Time {
	if trial.Status.EndTime == nil {
		return time.Time{}
	}
	return trial.Status.EndTime.Time
}

func missingResults(lanes []*lane) (reason, message string) {
	var missing int
	for _, l := range lanes {
		for _, variant := range l.scenario.Variants {
			if l.measured[variant.Name] {
				continue
			}
			if missing++; missing == 1 {
				message = variant.Name
				if l.node != "" {
					message += " on " + l.node
				}
				message += ": " + l.lastMessage(variant.Name)
			}
		}
	}
	if missing == 0 {
		return "", ""
	}
	return v1alpha1.ReasonMissingResults, fmt.Sprintf("%d of the variants gave no number, first %s", missing, message)
}
