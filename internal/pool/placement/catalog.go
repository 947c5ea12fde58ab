package placement

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ErrNotInCatalog marks a profile or a search space that does not exist, or not yet.
var ErrNotInCatalog = errors.New("does not exist")

// Catalog has the settings that administrators have listed, by name. No others reach a node.
type Catalog struct {
	Profiles map[string]*v1alpha1.TuningProfile
	Spaces   map[string]*v1alpha1.SearchSpace
}

// NewCatalog returns an empty catalog.
func NewCatalog() Catalog {
	return Catalog{Profiles: map[string]*v1alpha1.TuningProfile{}, Spaces: map[string]*v1alpha1.SearchSpace{}}
}

// Tuning is what a placement asks of a node.
type Tuning struct {
	v1alpha1.NodeTuning
	// Profile is empty for the node as found.
	Profile string
	// Selector picks the nodes that the profile is meant for.
	Selector selector.Selector
}

// ChangesNode reports whether the node needs a back end to take the tuning.
func ChangesNode(tuning v1alpha1.NodeTuning) bool {
	return len(tuning.Settings) > 0 || tuning.TunedProfile != "" || tuning.DropCaches
}

// Resolve returns the placement's profile, with the search space's settings laid over it.
func (c Catalog) Resolve(placement v1alpha1.Placement) (Tuning, error) {
	var tuning Tuning
	if name := placement.Profile; name != "" && name != v1alpha1.DefaultProfile {
		profile := c.Profiles[name]
		if profile == nil {
			return Tuning{}, fmt.Errorf("TuningProfile %q %w", name, ErrNotInCatalog)
		}
		nodes, err := selector.Compile(profile.Spec.NodeSelectorTerms)
		if err = errors.Join(err, settings.Validate(profile.Spec.NodeTuning)); err != nil {
			return Tuning{}, fmt.Errorf("TuningProfile %q: %w", name, err)
		}
		tuning = Tuning{NodeTuning: *profile.Spec.NodeTuning.DeepCopy(), Profile: name, Selector: nodes}
	}
	if placement.SearchSpace == "" {
		if len(placement.Settings) > 0 {
			return Tuning{}, errors.New("settings need a searchSpace that allows them")
		}
		return tuning, nil
	}
	space := c.Spaces[placement.SearchSpace]
	if space == nil {
		return Tuning{}, fmt.Errorf("SearchSpace %q %w", placement.SearchSpace, ErrNotInCatalog)
	}
	if err := tuning.Overlay(space.Spec, placement.Settings); err != nil {
		return Tuning{}, fmt.Errorf("SearchSpace %q: %w", space.Name, err)
	}
	return tuning, nil
}

// Overlay adds values that the search space allows.
func (t *Tuning) Overlay(space v1alpha1.SearchSpaceSpec, values v1alpha1.Settings) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(space.Knobs, func(k v1alpha1.Knob) bool { return k.Name == name })
		if i < 0 {
			return fmt.Errorf("it has no knob %q", name)
		}
		if !searchspace.Allows(space.Knobs[i], values[name]) {
			return fmt.Errorf("%q is outside the range of %s", values[name], name)
		}
		if t.Settings == nil {
			t.Settings = v1alpha1.Settings{}
		}
		t.Settings[name] = values[name]
	}
	t.AllowDangerous = append(t.AllowDangerous, space.AllowDangerous...)
	t.UnsafePodSysctls = t.UnsafePodSysctls || space.UnsafePodSysctls
	return settings.Validate(t.NodeTuning)
}
