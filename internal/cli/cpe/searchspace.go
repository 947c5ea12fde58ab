package cpe

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// defaultSpace is the name of the ConfigMap that CPE ships.
const defaultSpace = "node-tuning-search-space"

// sectionKey is a TuneD section and the type of its knobs.
var sectionKey = regexp.MustCompile(`^(audio|cpu|disk|eeepc_she|modules|mounts|net|scheduler|scsi_host|selinux` +
	`|sysctl|sysfs|usb|video|vm)\.(int|float|set)$`)

// movedKnobs left sysctl in Linux 5.13. The value is the file in debugfs since 6.6, if there is one.
var movedKnobs = map[string]string{
	"kernel.sched_min_granularity_ns": "base_slice_ns", "kernel.sched_migration_cost_ns": "migration_cost_ns",
	"kernel.sched_nr_migrate": "nr_migrate", "kernel.sched_tunable_scaling": "tunable_scaling",
	"kernel.sched_latency_ns": "", "kernel.sched_wakeup_granularity_ns": "",
}

func isSearchSpace(document manifest.Document) bool {
	var configMap corev1.ConfigMap
	return document.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("ConfigMap") &&
		json.Unmarshal(document.JSON, &configMap) == nil &&
		slices.ContainsFunc(slices.Collect(maps.Keys(configMap.Data)), sectionKey.MatchString)
}

func (c *converter) searchSpace() error {
	var configMap corev1.ConfigMap
	if err := json.Unmarshal(c.source.JSON, &configMap); err != nil {
		return err
	}
	var spec v1alpha1.SearchSpaceSpec
	for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
		match := sectionKey.FindStringSubmatch(key)
		if match == nil {
			c.warn("%s is left out: it is not SECTION.int, SECTION.float or SECTION.set", key)
			continue
		}
		for line := range strings.Lines(configMap.Data[key]) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			k, err := parseKnob(line, match[2])
			if err != nil {
				return fmt.Errorf("%s: %q: %w", key, line, err)
			}
			if k.Name, err = c.settingName(match[1], k.Name); err != nil {
				c.warn("%s is left out: %v", line, err)
				continue
			}
			if _, err := settings.ForPod(tuningOf(k.Name), &corev1.PodSpec{}); err != nil {
				c.warn("%v", err)
			}
			spec.Knobs = append(spec.Knobs, k)
		}
	}
	if len(spec.Knobs) == 0 {
		return fmt.Errorf("none of its knobs can be used:\n%s", strings.Join(c.Warnings, "\n"))
	}
	if _, err := searchspace.Parse(spec.Knobs); err != nil {
		return err
	}
	if !slices.Contains(c.spaces, configMap.Name) {
		c.spaces = append(c.spaces, configMap.Name)
	}
	return emit(c, "SearchSpace", metav1.ObjectMeta{Name: configMap.Name}, spec)
}

func parseKnob(line, kind string) (v1alpha1.Knob, error) {
	name, list, found := strings.Cut(line, "=")
	k := v1alpha1.Knob{Name: strings.TrimSpace(name)}
	if !found {
		return k, errors.New("it has no = sign")
	}
	var numbers []float64
	for field := range strings.SplitSeq(list, ",") {
		field = strings.TrimSpace(field)
		if kind == "set" {
			k.Values = append(k.Values, v1alpha1.Text(field))
			continue
		}
		number, err := strconv.ParseFloat(field, 64)
		finite := !math.IsNaN(number) && !math.IsInf(number, 0)
		if err != nil || !finite || (kind == "int" && number != math.Trunc(number)) {
			return k, fmt.Errorf("%q is not of type %s", field, kind)
		}
		numbers = append(numbers, number)
	}
	switch {
	case kind == "set":
		return k, nil
	case len(numbers) == 3:
		k.Step = textOf(numbers[2])
	case len(numbers) != 2:
		return k, errors.New("write name=min,max or name=min,max,step")
	case kind == "float":
		// Without a step, a range between whole numbers would hold only whole numbers.
		k.Step = textOf((numbers[1] - numbers[0]) / 100)
	}
	k.Min, k.Max = textOf(numbers[0]), textOf(numbers[1])
	return k, nil
}

func textOf(number float64) v1alpha1.Text {
	return v1alpha1.Text(strconv.FormatFloat(number, 'f', -1, 64))
}

// settingName returns our name for a key of a TuneD section, or why the agent could not set it.
func (c *converter) settingName(section, key string) (string, error) {
	if file, moved := movedKnobs[key]; moved {
		advice := "6.6 dropped it"
		if file != "" {
			advice = "on 6.6 and later, add the knob sysfs./sys/kernel/debug/sched/" + file
		}
		return "", fmt.Errorf("it left sysctl in Linux 5.13; %s", advice)
	}
	name := section + "." + key
	switch name {
	case "sysctl.zone_reclaim_mode":
		c.warn("%s is read as vm.%[1]s", key)
		name = "sysctl.vm." + key
	case "vm.transparent_hugepage":
		name += "s"
	}
	return name, settings.Validate(tuningOf(name))
}

// tuningOf sets one name, for the checks that do not depend on the value.
func tuningOf(name string) v1alpha1.NodeTuning {
	return v1alpha1.NodeTuning{Settings: v1alpha1.Settings{name: "1"}}
}
