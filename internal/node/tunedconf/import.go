// Package tunedconf converts between node settings and the files of TuneD and
// sysctl.d. It is pure, and never evaluates a TuneD function: those can run commands.
package tunedconf

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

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
	return l.Import, l.checkSize()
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
	for _, e := range sections[0].entries {
		key := strings.TrimPrefix(e.key, "-")
		if first := strings.IndexAny(key, "./"); first >= 0 && key[first] == '/' {
			key = strings.NewReplacer(".", "/", "/", ".").Replace(strings.TrimPrefix(key, "/"))
		}
		if e.value == "" && key != e.key {
			continue // It only takes a key out of a wildcard.
		}
		i.set(e.key, settings.SysctlPrefix+key, e.value)
	}
	return i, i.checkSize()
}

func (i *Import) checkSize() error {
	if len(i.Spec.Settings) > maxSettings {
		return fmt.Errorf("it has %d settings, and a TuningProfile takes %d", len(i.Spec.Settings), maxSettings)
	}
	return nil
}

func (i *Import) leaveOut(what, why string) {
	i.LeftOut = append(i.LeftOut, fmt.Sprintf("%.200s: %s", what, why))
}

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
	for _, pair := range settings.Pairs {
		if at := slices.Index(pair[:], name); at >= 0 && i.Spec.Settings[pair[1-at]] != "" {
			delete(i.Spec.Settings, pair[1-at])
			i.leaveOut(pair[1-at], name+" cancels it")
		}
	}
	i.Spec.Settings[name] = one.Settings[name]
	if !slices.Contains(i.Spec.AllowDangerous, name) {
		i.Spec.AllowDangerous = append(i.Spec.AllowDangerous, one.AllowDangerous...)
	}
}

// loader merges a profile over those that it includes, as TuneD does.
type loader struct {
	*Import
	lookup   Lookup
	loaded   []string
	sections []*section
}

func (l *loader) load(name, text string) error {
	sections, err := parse(text, 1)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, s := range sections {
		if s.name != "main" {
			continue
		}
		for _, included := range splitList(s.take("include")) {
			if err := l.include(included); err != nil {
				return err
			}
		}
		l.Spec.Description = s.take("summary")
		s.take("description")
	}
	for _, s := range sections {
		l.merge(s)
	}
	return nil
}

func (l *loader) include(name string) error {
	name, optional := strings.CutPrefix(name, "-")
	switch {
	case slices.Contains(l.loaded, name):
		return nil
	case len(l.loaded) > maxIncludes:
		return fmt.Errorf("it includes more than %d profiles", maxIncludes)
	case strings.ContainsAny(name, "${}/") || name == "..":
		l.leaveOut("[main] include="+name, "only a profile's plain name is followed")
		return nil
	}
	l.loaded = append(l.loaded, name)
	switch text, err := l.lookup(name); {
	case err == nil:
		return l.load(name, text)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !optional:
		l.leaveOut("[main] include="+name, "that profile was not found")
	}
	return nil
}

func (l *loader) merge(s *section) {
	replace, dropped := isTrue(s.take("replace")), splitList(s.take("drop"))
	i := slices.IndexFunc(l.sections, func(known *section) bool { return known.name == s.name })
	if i < 0 {
		l.sections = append(l.sections, s)
		return
	}
	if replace {
		l.sections[i].entries = nil
	}
	for _, key := range dropped {
		l.sections[i].take(key)
	}
	for _, e := range s.entries {
		l.sections[i].put(e)
	}
}

func (l *loader) convert(s *section) {
	if s.name == "variables" {
		if file := s.get("include"); file != "" {
			l.leaveOut("[variables] include="+file, "files of variables are not read")
		}
		return
	}
	if enabled := s.take("enabled"); enabled != "" && !isTrue(enabled) {
		return
	}
	plugin := cmp.Or(s.take("type"), s.name)
	s.take("priority")
	s.take("prepend")
	var condition string
	for _, key := range []string{"cpuinfo_regex", "uname_regex", "devices", "devices_udev_regex"} {
		if value := s.take(key); value != "" && value != "*" {
			condition = key
		}
	}
	if len(s.entries) == 0 && !slices.Contains([]string{"main", "sysctl", "sysfs", "vm", "cpu"}, plugin) {
		l.leaveOut("["+s.name+"]", "quietbench has no such setting")
	}
	for _, e := range s.entries {
		source := "[" + s.name + "] " + e.key
		switch name, value := settingOf(plugin, e.key, l.expand(e.value)); {
		case plugin == "script" || strings.HasPrefix(e.key, "script_"):
			l.leaveOut(source, "a profile's commands are never run")
		case plugin == "bootloader":
			l.leaveOut(source, "it needs a reboot")
		case name == "":
			l.leaveOut(source, "quietbench has no such setting")
		case condition != "":
			l.leaveOut(source, "it applies only where "+condition+" matches")
		case strings.Contains(value, "${"):
			l.leaveOut(source, "its value needs a TuneD function, or a variable that is not set")
		default:
			l.set(source, name, value)
		}
	}
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

// expand replaces the variables that stand for plain text.
func (l *loader) expand(value string) string {
	const maxDepth, maxLength = 8, 4096
	i := slices.IndexFunc(l.sections, func(s *section) bool { return s.name == "variables" })
	for depth := 0; i >= 0 && depth < maxDepth && len(value) < maxLength; depth++ {
		value = variable.ReplaceAllStringFunc(value, func(reference string) string {
			if text := l.sections[i].get(reference[2 : len(reference)-1]); text != "" && len(text) < maxLength {
				return text
			}
			return reference
		})
	}
	return value
}

// energyBiases are the numbers that the kernel reads back for TuneD's words.
var energyBiases = map[string]string{"performance": "0", "balance-performance": "4", "normal": "6", "balance-power": "8", "power": "15", "powersave": "15"}

// settingOf returns no name for an option that quietbench lacks.
func settingOf(plugin, key, value string) (name, converted string) {
	switch name = plugin + "." + key; {
	case plugin == "sysctl":
		return name, value
	case plugin == "sysfs":
		return settings.SysfsPrefix + path.Clean(key), value
	case name == "vm.transparent_hugepage":
		return name + "s", value
	case strings.HasPrefix(name, "vm.dirty_"):
		if percent, ok := strings.CutSuffix(value, "%"); ok {
			name, value = strings.Replace(name, "_bytes", "_ratio", 1), percent
		}
		return settings.SysctlPrefix + name, value
	case name == "cpu.energy_perf_bias":
		first, _, _ := strings.Cut(value, "|")
		return name, cmp.Or(energyBiases[first], first)
	}
	if _, err := settings.Locate(name); err != nil || plugin != "vm" && plugin != "cpu" {
		return "", value
	}
	return name, value
}
