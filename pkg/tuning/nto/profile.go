package nto

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// profile is the operator's account of one node.
type profile struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Config struct {
			TunedProfile string `json:"tunedProfile"`
		} `json:"config"`
	} `json:"spec"`
	Status struct {
		TunedProfile       string             `json:"tunedProfile"`
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// answers reports whether the status is about the named profile, as it is asked for now.
func (p *profile) answers(name string) bool {
	return p.Spec.Config.TunedProfile == name && p.Status.TunedProfile == name && p.Status.ObservedGeneration == p.Generation
}

func (p *profile) applied() bool { return meta.IsStatusConditionTrue(p.Status.Conditions, "Applied") }

// judge says what is missing for the named profile to count as applied. If final, waiting will not help.
func (p *profile) judge(name string, settings v1alpha1.Settings) (missing string, final bool) {
	degraded := meta.FindStatusCondition(p.Status.Conditions, "Degraded")
	switch {
	case p.Spec.Config.TunedProfile != name:
		return "the operator has chosen the profile " + p.Spec.Config.TunedProfile, false
	case !p.answers(name) || degraded == nil || degraded.Status == metav1.ConditionUnknown:
		return "the node has not reported on the profile", false
	case degraded.Status == metav1.ConditionTrue || warnsOf(degraded, settings):
		return fmt.Sprintf("TuneD reports %s: %s", degraded.Reason, degraded.Message), true
	case !p.applied():
		return "the node has not applied the profile", false
	}
	return "", false
}

// warnsOf finds an option that TuneD has skipped, which it does not count as degraded.
func warnsOf(degraded *metav1.Condition, settings v1alpha1.Settings) bool {
	for name := range settings {
		if _, key := tunedconf.Option(name); degraded.Reason == "TunedWarning" && strings.Contains(degraded.Message, key) {
			return true
		}
	}
	return false
}

// restored does not ask for Degraded to be false: the node's own profile may always have been.
func (p *profile) restored() bool {
	name := p.Spec.Config.TunedProfile
	return !isOurs(name) && p.answers(name) && p.applied()
}

func isOurs(name string) bool { return strings.HasPrefix(name, namePrefix) }
