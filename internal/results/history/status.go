package history

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The bounds of a status. The schema has them too.
const (
	MaxBuilds        = 200
	maxChanges       = 4
	maxSteps         = 100
	maxStepsPerBuild = 20
	maxForgotten     = 2000
)

const defaultKeep = 20

// Unmeasured returns those of the builds that the history has not seen, in their order and each once.
func Unmeasured(status v1alpha1.HistoryStatus, builds []string) []string {
	summaries := lo.KeyBy(status.Builds, nameOf)
	forgotten := lo.Keyify(status.Forgotten)
	return lo.Filter(lo.Uniq(builds), func(build string, _ int) bool {
		return !lo.HasKey(summaries, build) && !lo.HasKey(forgotten, hashOf(build))
	})
}

// Pending returns the builds that a Benchmark has yet to measure, the next first.
func Pending(benchmark *v1alpha1.Benchmark) []string {
	listed := slices.Concat(benchmark.Spec.Builds, benchmark.Status.Builds)
	return Unmeasured(lo.FromPtr(benchmark.Status.History), listed)
}

// Kept returns the builds whose Trials a Benchmark keeps.
func Kept(benchmark *v1alpha1.Benchmark) []string {
	keep := int(cmp.Or(benchmark.Spec.History.Keep, defaultKeep))
	measured := lo.FromPtr(benchmark.Status.History).Builds
	recent := measured[max(0, len(measured)-keep):]
	names := lo.Map(recent, func(build v1alpha1.BuildSummary, _ int) string { return build.Name })
	return slices.Concat(names, Pending(benchmark))
}

// Add returns the status with one more build, or with a new judgement of its newest. listed is spec.builds.
func Add(status v1alpha1.HistoryStatus, judgement Judgement, listed []string) *v1alpha1.HistoryStatus {
	name := judgement.Summary.Name
	status.Builds = append(without(status.Builds, name), judgement.Summary)
	if len(status.Builds) > MaxBuilds {
		status.Forgotten = withForgotten(status.Forgotten, status.Builds[0].Name, listed)
		status.Builds = status.Builds[1:]
	}

	earlier := lo.Reject(status.Steps, func(step v1alpha1.Step, _ int) bool { return step.Build == name })
	steps := slices.Concat(earlier, judgement.Steps)
	omitted := max(0, len(steps)-maxSteps)
	status.Steps = steps[omitted:]
	status.OmittedSteps += int32(omitted)
	return &status
}

// withForgotten makes room by dropping the oldest hash of a build that is no longer listed.
func withForgotten(hashes []string, build string, listed []string) []string {
	hashes = slices.Concat(hashes, []string{hashOf(build)})
	if len(hashes) <= maxForgotten {
		return hashes
	}
	needed := lo.KeyBy(listed, hashOf)
	oldest := slices.IndexFunc(hashes, func(hash string) bool { return !lo.HasKey(needed, hash) })
	return slices.Delete(hashes, oldest, oldest+1)
}

// hashOf is stored in statuses, so it must not change.
func hashOf(build string) string {
	sum := sha256.Sum256([]byte(build))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

func nameOf(build v1alpha1.BuildSummary) string { return build.Name }

func without(builds []v1alpha1.BuildSummary, name string) []v1alpha1.BuildSummary {
	return lo.Reject(builds, func(build v1alpha1.BuildSummary, _ int) bool { return build.Name == name })
}

// Of returns what a status says of one of its builds.
func Of(status v1alpha1.HistoryStatus, build v1alpha1.BuildSummary) *v1alpha1.HistoryStatus {
	steps := lo.Filter(status.Steps, func(step v1alpha1.Step, _ int) bool { return step.Build == build.Name })
	return &v1alpha1.HistoryStatus{Builds: []v1alpha1.BuildSummary{build}, Steps: steps}
}

// NewSteps returns the steps that a status has gained.
func NewSteps(before, after *v1alpha1.HistoryStatus) []v1alpha1.Step {
	known := lo.KeyBy(lo.FromPtr(before).Steps, stepID)
	return lo.Reject(lo.FromPtr(after).Steps, func(step v1alpha1.Step, _ int) bool {
		return lo.HasKey(known, stepID(step))
	})
}
