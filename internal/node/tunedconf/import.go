// Package tunedconf converts between node settings and the files of TuneD and
// sysctl.d. It is pure, and never evaluates a TuneD function: those can run commands.
package tunedconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// MaxBytes bounds one file.
	MaxBytes    = 256 << 10
	maxIncludes = 64
	// maxSettings is the API's limit.
	maxSettings = 256
)

// Import is what could be carried over, and what could not.
type Import struct {
	Spec v1alpha1.TuningProfileSpec
	// LeftOut has a line for each thing that is not in Spec, with the reason.
	LeftOut []string

	allowed []string
}

// Lookup returns the text of a TuneD profile, or an error that wraps fs.ErrNotExist.
type Lookup func(name string) (string, error)

// FromProfile converts the text of a tuned.conf. The lookup finds what it
// includes. Dangerous settings are left out, unless they are allowed by name.
func FromProfile(name, text string, lookup Lookup, allowDangerous []string) (*Import, error) {
	l := loader{Import: &Import{allowed: allowDangerous}, lookup: lookup, loaded: []string{name}}
	if err := l.load(name, text); err != nil {
		return nil, err
	}
	for _, s := range l.sections {
		l.convert(s)
	}
	// Whatever its plugin, TuneD goes on past a setting that the machine lacks.
	l.Spec.Optional = l.names()
	return l.Import, l.checkSize()
}

func (i *Import) names() []string { return slices.Sorted(maps.Keys(i.Spec.Settings)) }

// Warnings has a sentence for each imported setting that a pod with namespaces of its own cannot be given.
func (i *Import) Warnings() []string {
	warnings := settings.Warnings(i.Spec.NodeTuning)
	if _, err := settings.ForPod(i.Spec.NodeTuning, &corev1.PodSpec{}); err != nil {
		warnings = append(warnings, strings.Split(err.Error(), "\n")...)
	}
	return warnings
}

// FromSysctl converts the text of a sysctl.d file, or of several that were joined in order.
func FromSysctl(text string, allowDangerous []string) (*Import, error) {
	sections, err := parse("[sysctl]\n"+text, 0)
	if err != nil {
		return nil, err
	}
	if len(sections) > 1 {
		return nil, fmt.Errorf("a sysctl.d file has no sections, such as [%.80s]", sections[1].name)
	}
	i := &Import{allowed: allowDangerous}
	optional := map[string]bool{}
	for _, e := range sections[0].entries {
		key := dottedKey(strings.TrimPrefix(e.key, "-"))
		if e.value == "" && key != e.key {
			continue // It only takes a key out of a wildcard.
		}
		i.set(e.key, settings.SysctlPrefix+key, e.value)
		// A leading minus sign means that the line may fail.
		optional[settings.SysctlPrefix+key] = strings.HasPrefix(e.key, "-")
	}
	i.Spec.Optional = slices.DeleteFunc(i.names(), func(name string) bool { return !optional[name] })
	return i, i.checkSize()
}

// dottedKey turns a sysctl's name with slashes into the one with dots. The first separator tells which it is.
func dottedKey(key string) string {
	first := strings.IndexAny(key, "./")
	if first < 0 || key[first] == '.' {
		return key
	}
	return strings.NewReplacer(".", "/", "/", ".").Replace(strings.TrimPrefix(key, "/"))
}

func (i *Import) checkSize() error {
	if len(i.Spec.Settings) > maxSettings {
		return fmt.Errorf("there are %d settings, and a TuningProfile takes %d", len(i.Spec.Settings), maxSettings)
	}
	return nil
}

func (i *Import) leaveOut(what, why string) {
	i.LeftOut = append(i.LeftOut, fmt.Sprintf("%.200s: %s", what, why))
}

// set adds a setting, or leaves it out if it is not valid. source is how the file names it.
func (i *Import) set(source, name, value string) {
	one := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{name: v1alpha1.Text(value)}}
	if settings.Validate(one) != nil && slices.Contains(i.allowed, name) {
		one.AllowDangerous = []string{name}
	}
	if err := settings.Validate(one); err != nil {
		delete(i.Spec.Settings, name)
		i.leaveOut(source, err.Error())
		return
	}
	if i.Spec.Settings == nil {
		i.Spec.Settings = v1alpha1.Settings{}
	}
	if pair, paired := settings.PairOf(name); paired {
		if other := pair.Other(name); i.Spec.Settings[other] != "" {
			delete(i.Spec.Settings, other)
			i.leaveOut(other, name+" cancels it")
		}
	}
	i.Spec.Settings[name] = one.Settings[name]
	if !slices.Contains(i.Spec.AllowDangerous, name) {
		i.Spec.AllowDangerous = append(i.Spec.AllowDangerous, one.AllowDangerous...)
	}
}
