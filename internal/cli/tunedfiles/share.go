package tunedfiles

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// share is the part of a candidate that one file holds. The gain was measured for the whole.
type share struct {
	node   v1alpha1.NodeTuning
	params v1alpha1.Settings
	// knobs names the tuner's changes among these.
	knobs []string
	// leftOut describes all else that the candidate ran with.
	leftOut []string
}

func shareOf(best *results.Tuning, options ExportOptions) share {
	s := share{params: v1alpha1.Settings{}}
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(best.Best)) {
		isWanted := !options.OnlyMatter || slices.Contains(best.Matter, name)
		if !isWanted || !holds(options.Format, best, name) {
			dropped = append(dropped, name)
			s.leftOut = append(s.leftOut, describeKnob(best, name))
			continue
		}
		s.knobs = append(s.knobs, name)
		if !best.IsNodeSetting(name) {
			s.params[name] = best.Best[name]
		}
	}
	s.node = best.NodeWithout(dropped)
	s.leftOut = append(s.leftOut, leftOutOfProfile(options.Format, best)...)
	return s
}

// holds reports whether a format can hold a node setting or a parameter of the candidate.
func holds(format string, best *results.Tuning, name string) bool {
	switch format {
	case paramsFormat:
		return !best.IsNodeSetting(name)
	case sysctlFormat:
		return best.IsNodeSetting(name) && tunedconf.FitsSysctlFile(name, best.Node.Settings[name])
	}
	return best.IsNodeSetting(name)
}

// leftOutOfProfile describes what the format cannot hold of the baseline's profile.
func leftOutOfProfile(format string, best *results.Tuning) []string {
	var leftOut []string
	for _, name := range slices.Sorted(maps.Keys(best.Node.Settings)) {
		if !lo.HasKey(best.Best, name) && !holds(format, best, name) {
			leftOut = append(leftOut, name+"="+string(best.Node.Settings[name]))
		}
	}
	canInclude := format != paramsFormat && format != sysctlFormat
	if best.Node.TunedProfile != "" && !canInclude {
		leftOut = append(leftOut, "the TuneD profile "+best.Node.TunedProfile)
	}
	return leftOut
}

func describeKnob(best *results.Tuning, name string) string {
	setting := name + "=" + string(best.Best[name])
	if best.IsNodeSetting(name) {
		return setting
	}
	return "the workload's parameter " + setting
}

// checkNotIdle refuses a file that would have none of the knobs that gave the gain.
func (s share) checkNotIdle(best *results.Tuning, options ExportOptions) error {
	if options.OnlyMatter && len(best.Matter) == 0 {
		return errNoKnobMatters
	}
	sources := best.Matter
	if len(sources) == 0 {
		sources = slices.Sorted(maps.Keys(best.Best))
	}
	if lo.Some(s.knobs, sources) {
		return nil
	}
	settings, params := lo.FilterReject(sources, func(name string, _ int) bool { return best.IsNodeSetting(name) })
	var places []string
	if len(params) > 0 {
		places = append(places, "-o params has "+humanize.Pairs(lo.PickByKeys(best.Best, params), ", "))
	}
	if len(settings) > 0 {
		places = append(places, "-o profile has "+humanize.Pairs(lo.PickByKeys(best.Best, settings), ", "))
	}
	idle := "no node setting mattered"
	if options.Format == paramsFormat {
		idle = "no parameter of the workload mattered"
	} else if len(settings) > 0 {
		idle = "no setting that a sysctl.d file can hold mattered"
	}
	return fmt.Errorf("%s, so there is nothing to write: for the gain, %s", idle, oneLine(strings.Join(places, ", and ")))
}

// claim says, in lines, what is known of the file's effect. Only the whole candidate gets the measured gain.
func (s share) claim(benchmark string, best *results.Tuning) []string {
	start := "Tuned for " + benchmark
	if best.Scenario != "" {
		start += " at " + best.Scenario
	}
	if len(s.leftOut) == 0 {
		return []string{start + ": " + best.Message}
	}
	lines := []string{
		start + ". This is only a part of the tuner's candidate, and was not measured alone.",
		"The gain was measured together with:",
	}
	for _, item := range s.leftOut {
		lines = append(lines, "- "+item)
	}
	return lines
}
