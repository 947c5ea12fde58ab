package tunedconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The Node Tuning Operator's API and its usual namespace.
const (
	APIVersion = "tuned.openshift.io/v1"
	Namespace  = "openshift-cluster-node-tuning-operator"
)

// Object is a Tuned of OpenShift's Node Tuning Operator, as far as quietbench writes it.
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Profile   []profile        `json:"profile"`
		Recommend []recommendation `json:"recommend"`
	} `json:"spec"`
}

type profile struct {
	Name string `json:"name"`
	Data string `json:"data"`
}

type recommendation struct {
	Profile  string  `json:"profile"`
	Priority int     `json:"priority"`
	Match    []Match `json:"match"`
}

// Match picks the nodes that have a label, with this value if one is given.
type Match struct {
	Label string `json:"label"`
	Value string `json:"value,omitempty"`
}

// NewObject makes a Tuned with one profile of the same name. Of all that match a node, the lowest priority wins.
func NewObject(name string, tuning v1alpha1.NodeTuning, nodes Match, priority int) (*Object, error) {
	data, err := Profile(tuning)
	if err != nil {
		return nil, err
	}
	object := &Object{
		TypeMeta:   metav1.TypeMeta{APIVersion: APIVersion, Kind: "Tuned"},
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name},
	}
	object.Spec.Profile = []profile{{Name: name, Data: data}}
	object.Spec.Recommend = []recommendation{{Profile: name, Priority: priority, Match: []Match{nodes}}}
	return object, nil
}

// Profile writes a tuned.conf, which includes the tuning's TuneD profile.
func Profile(tuning v1alpha1.NodeTuning) (string, error) {
	if err := settings.Validate(tuning); err != nil {
		return "", err
	}
	lines := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		value := string(tuning.Settings[name])
		if strings.ContainsAny(value, "$#\\\"'") {
			return "", fmt.Errorf("setting %s: TuneD would not take %q as plain text", name, value)
		}
		plugin, key := Option(name)
		lines[plugin] += key + "=" + value + "\n"
	}
	base := tuning.TunedProfile
	if strings.ContainsAny(base, "$\r\n") {
		return "", fmt.Errorf("%q is not the name of a TuneD profile", base)
	}
	text := "[main]\nsummary=Written by quietbench\n"
	if base != "" {
		text += "include=" + base + "\n"
	}
	for _, plugin := range slices.Sorted(maps.Keys(lines)) {
		text += "\n[" + plugin + "]\n" + lines[plugin]
	}
	return text, nil
}

// Option returns a setting's section and key in a TuneD profile.
func Option(name string) (plugin, key string) {
	// The [sysctl] plugin cannot undo these: the kernel refuses the 0 that they read before.
	if name == "sysctl.vm.dirty_bytes" || name == "sysctl.vm.dirty_background_bytes" {
		name = strings.TrimPrefix(name, settings.SysctlPrefix)
	}
	plugin, key, _ = strings.Cut(name, ".")
	return plugin, key
}

// Sysctl writes a sysctl.d file of those settings that fit one.
func Sysctl(tuning v1alpha1.NodeTuning) (text string, err error) {
	if err := settings.Validate(tuning); err != nil {
		return "", err
	}
	for _, name := range slices.Sorted(maps.Keys(tuning.Settings)) {
		value := strings.TrimSpace(string(tuning.Settings[name]))
		key := strings.TrimPrefix(name, settings.SysctlPrefix)
		if slices.Contains(tuning.Optional, name) {
			key = "-" + key
		}
		if FitsSysctlFile(name, tuning.Settings[name]) {
			text += key + " = " + value + "\n"
		}
	}
	return text, nil
}

// FitsSysctlFile is true for a sysctl whose value is not relative to the node's own.
func FitsSysctlFile(name string, value v1alpha1.Text) bool {
	isRelative := strings.IndexAny(strings.TrimSpace(string(value)), "<>") == 0
	return strings.HasPrefix(name, settings.SysctlPrefix) && !isRelative
}
