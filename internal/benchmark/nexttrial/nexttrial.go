// Package nexttrial decides which Trials to make next. It is a pure function of
// the plan and the Trials so far, so a planner that restarts carries on where
// the last one stopped.
package nexttrial

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxUnschedulable caps the unschedulable trials that do not block new ones.
	maxUnschedulable         = 10
	defaultStopAfterFailures = 3
)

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

	// cachedQuestion is nil until the stopping rule is first asked.
	cachedQuestion *results.Question
}

func (in *Input) spec() *v1alpha1.BenchmarkSpec { return &in.Plan.Benchmark.Spec }

// parallelism is the most blocks that may run at once.
func (in *Input) parallelism() int { return cmp.Or(int(in.spec().Parallelism), math.MaxInt) }

// Decision is what to do now, and where the Benchmark stands after that.
type Decision struct {
	// Withdraw has waiting trials to delete, before those of Create are made.
	Withdraw, Create []*v1alpha1.Trial
	Counts           v1alpha1.TrialCounts
	// Done is true when nothing runs and nothing is left to run.
	Done bool
	// Reason and Failure say why a Benchmark that is done has failed.
	Reason, Failure string
	// History is set if a build has been judged. Nothing more runs until a plan is made with that in its status.
	History *v1alpha1.HistoryStatus
	// Bisect is set for a bisection.
	Bisect *v1alpha1.BisectStatus
}

// schedule is the series that may need trials now, and what is known of the rest.
type schedule struct {
	open []*series
	// laterTrials estimates those of the series that are not open yet.
	laterTrials int
	// failure says what has given no number, once nothing is left to run.
	failure string
	history *v1alpha1.HistoryStatus
	bisect  *v1alpha1.BisectStatus
}

func scheduleOf(in *Input) schedule {
	if in.Plan.ChecksBuilds() {
		return scheduleChecks(in)
	}
	return schedule{open: seriesOf(in)}
}

// Next continues each block that holds nodes, and starts as many others as the pool and the parallelism allow.
func Next(in Input) Decision {
	var d Decision
	d.Withdraw, in.Trials = lo.FilterReject(in.Trials, func(trial *v1alpha1.Trial, _ int) bool {
		return in.shouldWithdraw(trial)
	})
	tally := count(in.Trials, in.Plan.Edition)
	stoppedEarly := in.shouldStopEarly(tally)

	schedule := scheduleOf(&in)
	allSeries := schedule.open
	d.Bisect = schedule.bisect
	var blocks []*block
	remaining := schedule.laterTrials
	// Only so many new blocks could start now, and a plan can have millions.
	ahead := 1 + (in.FreeGroups+maxUnschedulable)/max(1, len(allSeries))
	for _, s := range allSeries {
		next, laterTrials := s.blocks(ahead)
		remaining += laterTrials + s.trialsNotYetInBlocks()
		for _, b := range next {
			remaining += b.remaining()
			blocks = append(blocks, b)
		}
	}
	if stoppedEarly {
		remaining = 0
	} else {
		d.History = schedule.history
	}
	if !stoppedEarly && !in.spec().Suspend {
		d.Create = in.nextTrials(blocks, tally)
	}

	d.Counts = tally.TrialCounts
	d.Counts.Expected = int32(min(math.MaxInt32, len(in.Trials)+remaining))
	d.Counts.Active += int32(len(d.Create))
	d.Done = d.Counts.Active == 0 && remaining == 0 && d.History == nil
	switch {
	case d.Done && stoppedEarly:
		d.Reason = v1alpha1.ReasonStoppedEarly
		d.Failure = fmt.Sprintf("the first %d trials all failed: %s", tally.Failed, tally.lastFailure)
	case d.Done:
		d.Failure = cmp.Or(schedule.failure, missingResults(allSeries))
		d.Reason = lo.Ternary(d.Failure == "", "", v1alpha1.ReasonMissingResults)
	}
	return d
}

// shouldWithdraw reports whether a trial has not started, and now must not or cannot.
func (in *Input) shouldWithdraw(trial *v1alpha1.Trial) bool {
	waiting := trial.Status.Outcome == "" && trial.Status.StartTime == nil
	return waiting && (in.spec().Suspend || in.pinnedNodesAreGone(trial))
}

// shouldStopEarly reports whether the first trials have all failed, as many as spec.stopAfterFailures allows.
func (in *Input) shouldStopEarly(t tally) bool {
	// The first failures of an everyNode Benchmark may be the broken nodes that it is looking for.
	if in.spec().EveryNode && in.spec().StopAfterFailures == nil {
		return false
	}
	// A bisection skips an end that fails, and stops if both do.
	if in.spec().Bisect != nil {
		return false
	}
	// A history goes past a broken build. Several in a row point to the Benchmark, and would use up the rest.
	const brokenBuildsToStop = 3
	if in.spec().History != nil && len(lo.FromPtr(in.Plan.Benchmark.Status.History).Builds) < brokenBuildsToStop {
		return false
	}
	limit := in.failureLimit()
	return limit > 0 && !t.workloadHasRun && t.failedSinceEdit >= limit
}

// failureLimit is 0 for none.
func (in *Input) failureLimit() int32 {
	return ptr.Deref(in.spec().StopAfterFailures, defaultStopAfterFailures)
}

// nextTrials makes the next trial of each block that holds nodes, and then of the blocks that can get some.
func (in *Input) nextTrials(blocks []*block, t tally) []*v1alpha1.Trial {
	var trials []*v1alpha1.Trial
	var needNodes []*block
	active := 0
	busy := busyNodes{}
	for _, b := range blocks {
		switch {
		case b.running():
			// Its next trial waits for this one.
		case b.remaining() == 0:
			continue
		case b.group == "":
			needNodes = append(needNodes, b)
			continue
		default:
			trials = append(trials, b.next(t.lastEnd))
		}
		active++
		busy.add(b)
	}
	// Every scenario's first block starts before any second one, so that drift affects all scenarios alike.
	slices.SortStableFunc(needNodes, func(a, b *block) int { return cmp.Compare(a.number, b.number) })
	startable := in.startableBlocks(active, t)
	for _, b := range needNodes {
		if startable <= 0 {
			break
		}
		if busy.delay(b) {
			continue
		}
		trials = append(trials, b.next(t.lastEnd))
		busy.add(b)
		startable--
	}
	return trials
}

// startableBlocks is how many blocks may ask for nodes now, beside the active ones.
func (in *Input) startableBlocks(active int, t tally) int {
	byParallelism := in.parallelism() - active
	if in.spec().EveryNode {
		return byParallelism
	}
	// One block asks even if no node is free, so that the Benchmark is in the queue for the next one.
	asking := max(1, in.FreeGroups)
	if t.queued && active > 0 {
		// Once admitted, that block would keep the quota that the holder of its nodes needs to go on.
		asking = in.FreeGroups
	}
	byNodes := asking - t.waitingForNodes + min(t.unschedulable, maxUnschedulable)
	return min(byParallelism, byNodes)
}

// missingResults names the first variant that gave no number. It is empty if all gave one.
func missingResults(allSeries []*series) string {
	var message string
	missing := 0
	for _, s := range allSeries {
		for _, variant := range s.scenario.Variants {
			if s.measured[variant.Name] {
				continue
			}
			if missing == 0 {
				message = s.describeFailure(variant.Name)
			}
			missing++
		}
	}
	if missing == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the variants gave no number, first %s", missing, message)
}
