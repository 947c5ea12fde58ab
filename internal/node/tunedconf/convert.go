package tunedconf

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/internal/node/settings"
)

const noSuchSetting = "quietbench has no such setting"

var (
	// knownPlugins do nothing without options. Others may, so even an empty section of theirs is reported.
	knownPlugins = []string{"main", "sysctl", "sysfs", "vm", "cpu"}
	// conditionKeys limit a section to some machines or devices.
	conditionKeys = []string{"cpuinfo_regex", "uname_regex", "devices", "devices_udev_regex"}
)

// convert adds a merged section's options to the import, or says why they are left out.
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
	plugin := s.take("type")
	if plugin == "" {
		plugin = s.name
	}
	s.take("priority")
	s.take("prepend")
	var condition string
	for _, key := range conditionKeys {
		if value := s.take(key); value != "" && value != "*" {
			condition = key
		}
	}
	if len(s.entries) == 0 && !slices.Contains(knownPlugins, plugin) {
		l.leaveOut("["+s.name+"]", noSuchSetting)
	}
	for _, e := range s.entries {
		source := "[" + s.name + "] " + e.key
		name, value := settingOf(plugin, e.key, l.expand(e.value))
		switch {
		case plugin == "script" || strings.HasPrefix(e.key, "script_"):
			l.leaveOut(source, "a profile's commands are never run")
		case plugin == "bootloader":
			l.leaveOut(source, "it needs a reboot")
		case name == "":
			l.leaveOut(source, noSuchSetting)
		case condition != "":
			l.leaveOut(source, "it applies only where "+condition+" matches")
		case strings.Contains(value, "${"):
			l.leaveOut(source, "its value needs a TuneD function, or a variable that is not set")
		default:
			l.set(source, name, value)
		}
	}
}

var variableReference = regexp.MustCompile(`\$\{\w+\}`)

// Variables can refer to each other, so their expansion is bounded.
const (
	maxExpansions     = 8
	maxExpandedLength = 4096
)

// expand replaces the variables that stand for plain text.
func (l *loader) expand(value string) string {
	variables := findSection(l.sections, "variables")
	if variables == nil {
		return value
	}
	replace := func(reference string) string {
		text := variables.get(strings.Trim(reference, "${}"))
		if text == "" || len(text) >= maxExpandedLength {
			return reference
		}
		return text
	}
	for range maxExpansions {
		if len(value) >= maxExpandedLength {
			break
		}
		value = variableReference.ReplaceAllStringFunc(value, replace)
	}
	return value
}

// energyBiases are the numbers that the kernel reads back for TuneD's words.
var energyBiases = map[string]string{
	"performance":         "0",
	"balance-performance": "4",
	"normal":              "6",
	"balance-power":       "8",
	"power":               "15",
	"powersave":           "15",
}

// settingOf converts a plugin's option to a setting. The name is empty for an option that quietbench lacks.
func settingOf(plugin, key, value string) (name, converted string) {
	name = plugin + "." + key
	switch {
	case plugin == "sysctl":
		return name, value
	case plugin == "sysfs":
		return settings.SysfsPrefix + path.Clean(key), value
	case name == "vm.transparent_hugepage":
		return "vm.transparent_hugepages", value
	case strings.HasPrefix(name, "vm.dirty_"):
		if percent, ok := strings.CutSuffix(value, "%"); ok {
			return settings.SysctlPrefix + strings.Replace(name, "_bytes", "_ratio", 1), percent
		}
		return settings.SysctlPrefix + name, value
	case name == "cpu.energy_perf_bias":
		first, _, _ := strings.Cut(value, "|")
		return name, cmp.Or(energyBiases[first], first)
	case plugin == "vm" || plugin == "cpu":
		if _, err := settings.Locate(name); err == nil {
			return name, value
		}
	}
	return "", value
}
