package kernel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// changes are what a run does to the machine.
type changes struct {
	// found has the present value of each file that may change, in the order in which to restore them.
	found []entry
	// onNode are the values to write, and inPods those that the pods set for themselves.
	onNode, inPods []entry
	skipped        []string
}

// plan changes nothing. Its error names every setting that is missing or could not be put back.
func (f files) plan(run v1alpha1.Run) (changes, error) {
	var c changes
	var sideEffects []entry
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(run.Settings)) {
		found, wanted, err := f.planSetting(name, string(run.Settings[name]))
		missing := errors.Is(err, settings.ErrMissing) || slices.ContainsFunc(wanted, f.notOffered)
		// A pod cannot skip a sysctl that is in its spec.
		inPods := slices.Contains(run.PodSettings, name)
		switch {
		case missing && slices.Contains(run.Optional, name) && !inPods:
			c.skipped = append(c.skipped, name)
			continue
		case err != nil:
			errs = append(errs, settingError(name, err))
		case inPods:
			c.inPods = append(c.inPods, wanted...)
		default:
			c.found = append(c.found, found...)
			c.onNode = append(c.onNode, wanted...)
		}
		for _, e := range found {
			sideEffects = append(sideEffects, f.sideEffects(e)...)
		}
	}
	c.found = append(c.found, sideEffects...)
	return c, errors.Join(errs...)
}

// choices returns the values that the kernel lists for a file, if it lists any.
func (f files) choices(e entry) []string {
	list, ok := e.location().Choices()
	if !ok {
		return nil
	}
	available, _ := f.read(list) // Without a list, the write will tell.
	return strings.Fields(available)
}

func (f files) notOffered(e entry) bool {
	choices := f.choices(e)
	return len(choices) > 0 && !slices.Contains(choices, e.Value)
}

// planSetting returns the values that a setting has, and what to write.
func (f files) planSetting(name, value string) (found, wanted []entry, err error) {
	found, err = f.current(name)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range found {
		e.Value, err = e.location().Resolve(value, e.Value, f.choices(e))
		if err != nil {
			return nil, nil, err
		}
		wanted = append(wanted, e)
	}
	pair, paired := settings.PairOf(name)
	if !paired {
		return found, wanted, nil
	}
	// The kernel sets the other of the pair to 0, so its value must be restored too.
	other, err := f.current(pair.Other(name))
	if err != nil {
		return nil, nil, err
	}
	// The kernel takes no 0 for bytes, and clears them only when the ratio changes.
	if name == pair.Bytes && found[0].Value == "0" && other[0].Value == "0" {
		return nil, nil, fmt.Errorf("its value of 0 could not be put back, because %s is 0 too", pair.Ratio)
	}
	return append(found, other...), wanted, nil
}
