package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// listedBuilds is how many of a history's measured builds stay in its spec. Its status remembers more.
const listedBuilds = 100

// appendBuilds puts the builds of the history in the cluster before the wanted ones.
func appendBuilds(wanted, existing *v1alpha1.Benchmark) error {
	status := lo.FromPtr(existing.Status.History)
	if err := checkKeepsValues(&wanted.Spec, status); err != nil {
		return err
	}
	given := wanted.Spec.Builds
	pending := history.Unmeasured(status, existing.Spec.Builds)
	recent := lo.Subset(lo.Without(existing.Spec.Builds, pending...), -listedBuilds, listedBuilds)
	// The file's builds stay listed, so that they are never taken for new.
	measured := lo.Without(given, history.Unmeasured(status, given)...)
	wanted.Spec.Builds = lo.Uniq(slices.Concat(lo.Without(measured, recent...), recent, pending, given))

	kept := lo.OmitByKeys(existing.Spec.BuildValues, given)
	wanted.Spec.BuildValues = lo.PickByKeys(lo.Assign(kept, wanted.Spec.BuildValues), wanted.Spec.Builds)
	return nil
}

// checkKeepsValues refuses a name that is used again for another build, which the history would take as measured.
func checkKeepsValues(spec *v1alpha1.BenchmarkSpec, status v1alpha1.HistoryStatus) error {
	for _, build := range status.Builds {
		isChanged := slices.Contains(spec.Builds, build.Name) && spec.BuildValues[build.Name] != build.Value
		if isChanged && build.Failure == "" {
			return fmt.Errorf("the history already has a build named %s, which is %s: give each build a name of its own",
				build.Name, cmp.Or(build.Value, build.Name))
		}
	}
	return nil
}

// newestBuild is the one that the results will be about, once the wanted Benchmark is applied over the existing one.
func newestBuild(wanted, existing *v1alpha1.Benchmark) string {
	status := lo.FromPtr(existing.Status.History)
	return lo.LastOr(history.Unmeasured(status, wanted.Spec.Builds), lo.LastOrEmpty(status.Builds).Name)
}

// ofNewestBuild keeps the Trials that those results would rest on.
func ofNewestBuild(trials []v1alpha1.Trial, wanted, existing *v1alpha1.Benchmark) []v1alpha1.Trial {
	newest := newestBuild(wanted, existing)
	return lo.Filter(trials, func(trial v1alpha1.Trial, _ int) bool { return trial.Spec.Check.Build == newest })
}

// checkIsNewest returns an error if the results of a history would not be those of the build.
func checkIsNewest(build string, wanted, existing *v1alpha1.Benchmark) error {
	if newest := newestBuild(wanted, existing); build != newest {
		return fmt.Errorf("the history already has %s, and its results are those of its newest build, %s: "+
			"to measure it again, give it another name, as in --build again=VALUE", build, newest)
	}
	return nil
}

// continueHistory makes a history that is about to be applied go on from an existing one. build is the last given.
func continueHistory(build string, wanted, existing *v1alpha1.Benchmark) error {
	if err := appendBuilds(wanted, existing); err != nil {
		return err
	}
	return checkIsNewest(build, wanted, existing)
}

// checkJudged returns an error if a history has gone on to other builds, such as a BuildConfig's, than the given one.
func checkJudged(build string, finished *v1alpha1.Benchmark) error {
	newest := lo.LastOrEmpty(lo.FromPtr(finished.Status.History).Builds).Name
	if build == "" || newest == build || finished.Status.Phase != v1alpha1.BenchmarkSucceeded {
		return nil
	}
	return errors.New("the history's newest build is " + newest + ", so its results are not those of " + build)
}
