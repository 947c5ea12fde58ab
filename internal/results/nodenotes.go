package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
)

const (
	// maxSettingNotes bounds the notes of a search, in which each trial can have its own.
	maxSettingNotes = 10
	// notableOutsideCores is more than a control plane uses beside the nodes of a kind cluster.
	notableOutsideCores = 0.5
	// busyCores is what other processes may use beside local runs without a warning.
	busyCores = 0.5
	// notableHelperCores is as much as the agent's default limit for foreign CPU use on a large node.
	notableHelperCores = 0.5
)

// settingNotes says which of a profile's settings were skipped, were rounded or do not reach the workload.
func (d *Document) settingNotes() []string {
	var notes []string
	for _, run := range d.countedRuns() {
		for _, node := range run.Nodes {
			if len(node.SkippedSettings) > 0 {
				notes = append(notes, fmt.Sprintf("profile %s ran without the optional settings that its node lacks: %s",
					run.Profile, strings.Join(node.SkippedSettings, ", ")))
			}
			for _, warning := range node.SettingWarnings {
				notes = append(notes, fmt.Sprintf("in profile %s, %s", run.Profile, warning))
			}
		}
	}
	notes = lo.Uniq(notes)
	slices.Sort(notes)
	if more := len(notes) - maxSettingNotes; more > 0 {
		notes = append(notes[:maxSettingNotes], "the Trials have "+humanize.Count(more, "more note")+" on settings")
	}
	return notes
}

// unreservedNotes says that runs were local, and whether their machine was busy.
func (d *Document) unreservedNotes() []string {
	var notes []string
	var most float64
	for _, run := range d.countedRuns() {
		for _, node := range run.Nodes {
			if node.Unreserved {
				notes = []string{"the machine was not reserved for these runs, so other processes may have disturbed them"}
				most = max(most, lo.FromPtr(node.Noise).ForeignCores)
			}
		}
	}
	if most >= busyCores {
		notes = append(notes, fmt.Sprintf("the machine was busy: other processes used %.1f cores on average", most))
	}
	return notes
}

// helperNotes warns if the agents put much work outside the pods down to the benchmark in most runs.
func (d *Document) helperNotes() []string {
	var most float64
	runs := d.countedRuns()
	notable := 0
	for _, run := range runs {
		var cores float64
		for _, node := range run.Nodes {
			if node.Noise != nil {
				cores = max(cores, node.Noise.HelperCores)
			}
		}
		most = max(most, cores)
		if cores >= notableHelperCores {
			notable++
		}
	}
	if 2*notable <= len(runs) {
		return nil
	}
	return []string{fmt.Sprintf("up to %.1f cores outside the pods were put down to the benchmark's logs, probes, "+
		"volumes or system calls: a neighbour's use of the same services would not be noticed", most)}
}

// outsideNotes warns if a node is a container, and the rest of its machine was busy.
func (d *Document) outsideNotes() []string {
	var most float64
	for _, run := range d.countedRuns() {
		for _, node := range run.Nodes {
			if node.Noise != nil {
				most = max(most, node.Noise.OutsideCores)
			}
		}
	}
	if most < notableOutsideCores {
		return nil
	}
	return []string{fmt.Sprintf("the nodes are containers, and up to %.1f cores were in use "+
		"outside them during a run: that noise is not judged", most)}
}
