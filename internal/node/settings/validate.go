package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const maxValueLength = 1024

// Validate checks every name and value, and refuses dangerous settings that are not allowed by name.
func Validate(tuning v1alpha1.NodeTuning) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		errs = append(errs, validate(name, string(tuning.Settings[name]), tuning.AllowDangerous))
	}
	for _, name := range tuning.Optional {
		if _, isSet := tuning.Settings[name]; !isSet {
			errs = append(errs, fmt.Errorf("%q is listed as optional, and is not among the settings", name))
		}
	}
	for _, pair := range pairs {
		if tuning.Settings[pair.Ratio] != "" && tuning.Settings[pair.Bytes] != "" {
			errs = append(errs, fmt.Errorf("settings %s and %s cancel each other: keep one", pair.Ratio, pair.Bytes))
		}
	}
	return errors.Join(errs...)
}

func validate(name, value string, allowed []string) error {
	location, err := Locate(name)
	if err != nil {
		return err
	}
	isControl := func(r rune) bool { return r != '\t' && unicode.IsControl(r) }
	if strings.TrimSpace(value) == "" || len(value) > maxValueLength || strings.ContainsFunc(value, isControl) {
		return fmt.Errorf("setting %s: the value must be one line of 1 to %d characters", name, maxValueLength)
	}
	if _, _, err := parseLimit(strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("setting %s: %w", name, err)
	}
	if harm := harmOf(location); harm != "" && !slices.Contains(allowed, name) {
		return fmt.Errorf("setting %s is refused because %s: list it under allowDangerous to use it", name, harm)
	}
	return nil
}

// ChangesNode reports whether the tuning needs a back end on the node to apply it.
func ChangesNode(tuning v1alpha1.NodeTuning) bool {
	return len(tuning.Settings) > 0 || tuning.TunedProfile != "" || tuning.DropCaches
}
