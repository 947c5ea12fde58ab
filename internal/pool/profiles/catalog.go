// Package profiles resolves the TuningProfile and the SearchSpace that a
// placement names into the settings for a node. Only settings that an
// administrator has listed in one of them can reach a node.
package profiles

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

// Catalog has a cluster's TuningProfiles and SearchSpaces, by name.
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

// Resolve returns the placement's profile, with the placement's own settings laid over it.
func (c Catalog) Resolve(placement v1alpha1.Placement) (Tuning, error) {
	tuning, err := c.resolveProfile(placement.Profile)
	if err != nil {
		return Tuning{}, err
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

func (c Catalog) resolveProfile(name string) (Tuning, error) {
	if name == "" || name == v1alpha1.DefaultProfile {
		return Tuning{}, nil
	}
	profile := c.Profiles[name]
	if profile == nil {
		return Tuning{}, fmt.Errorf("TuningProfile %q %w", name, ErrNotInCatalog)
	}
	nodes, selectorErr := selector.Compile(profile.Spec.NodeSelectorTerms)
	settingsErr := settings.Validate(profile.Spec.NodeTuning)
	if err := errors.Join(selectorErr, settingsErr); err != nil {
		return Tuning{}, fmt.Errorf("TuningProfile %q: %w", name, err)
	}
	return Tuning{NodeTuning: *profile.Spec.NodeTuning.DeepCopy(), Profile: name, Selector: nodes}, nil
}

// Overlay adds values to the tuning. It fails for a value that the search space does not allow.
func (t *Tuning) Overlay(space v1alpha1.SearchSpaceSpec, values v1alpha1.Settings) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(space.Knobs, func(k v1alpha1.Knob) bool { return k.Name == name })
		if i < 0 {
			return fmt.Errorf("no knob is named %q", name)
		}
		if !searchspace.Allows(space.Knobs[i], values[name]) {
			return fmt.Errorf("%q is outside the range of %s", values[name], name)
		}
		if t.Settings == nil {
			t.Settings = v1alpha1.Settings{}
		}
		t.Settings[name] = values[name]
		// A value that is being tried must not be skipped.
		t.Optional = slices.DeleteFunc(slices.Clone(t.Optional), func(optional string) bool { return optional == name })
	}
	t.AllowDangerous = append(t.AllowDangerous, space.AllowDangerous...)
	t.UnsafePodSysctls = t.UnsafePodSysctls || space.UnsafePodSysctls
	return settings.Validate(t.NodeTuning)
}
