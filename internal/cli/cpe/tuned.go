package cpe

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// profileLabel is what CPE sets on a node to a value of the nodeSelection, for a Tuned to match.
const profileLabel = "profile"

type tunedSpec struct {
	Profiles []struct {
		Name string `json:"name"`
		Data string `json:"data"`
	} `json:"profile"`
	Recommend []struct {
		Profile string            `json:"profile"`
		Match   []json.RawMessage `json:"match"`
	} `json:"recommend"`
}

// profileName makes a label's value fit to name an object.
func profileName(value string) string { return strings.ToLower(strings.ReplaceAll(value, "_", "-")) }

// tunedProfiles makes a TuningProfile for each name by which a Benchmark could ask for one of the Tuned's profiles.
func (c *converter) tunedProfiles() error {
	var source object[tunedSpec]
	if err := json.Unmarshal(c.source.JSON, &source); err != nil {
		return err
	}
	texts, names := map[string]string{}, map[string][]string{}
	for _, profile := range source.Spec.Profiles {
		texts[profile.Name] = profile.Data
	}
	for _, item := range source.Spec.Recommend {
		if _, here := texts[item.Profile]; !here {
			c.warn("it recommends %q and does not define it: see quietbench import tuned", item.Profile)
		}
		for _, raw := range item.Match {
			var match struct {
				tunedconf.Match
				Nested []json.RawMessage `json:"match"`
			}
			if err := json.Unmarshal(raw, &match); err != nil {
				return err
			}
			byName := match.Label == profileLabel && match.Value != ""
			if byName && !slices.Contains(names[item.Profile], match.Value) {
				names[item.Profile] = append(names[item.Profile], match.Value)
			}
			if !byName || len(match.Nested) > 0 {
				c.warn("the nodes that %s picks are left out: set the TuningProfile's nodeSelectorTerms", raw)
			}
		}
	}
	for _, profile := range source.Spec.Profiles {
		if names[profile.Name] == nil {
			names[profile.Name] = []string{profile.Name}
		}
		if err := c.tunedProfile(profile.Name, texts, names[profile.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) tunedProfile(name string, texts map[string]string, askedAs []string) error {
	converted, err := tunedconf.FromProfile(name, texts[name], func(included string) (string, error) {
		if text, ok := texts[included]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}, nil)
	if err != nil {
		return fmt.Errorf("profile %w", err)
	}
	for _, line := range converted.LeftOut {
		c.warn("left out of %s: %s", name, line)
	}
	for _, name := range askedAs {
		name = profileName(name)
		if name == v1alpha1.DefaultProfile || name == v1alpha1.TunedProfile {
			c.warn("the profile %s is left out: quietbench has its own meaning for that name", name)
			continue
		}
		if err := emit(c, "TuningProfile", metav1.ObjectMeta{Name: name}, converted.Spec); err != nil {
			return err
		}
	}
	return nil
}
