package nto

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// profile is the operator's Profile object for one node.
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

// reportsOn reports whether the status is about the named profile, as it is asked for now.
func (p *profile) reportsOn(name string) bool {
	return p.Spec.Config.TunedProfile == name &&
		p.Status.TunedProfile == name &&
		p.Status.ObservedGeneration == p.Generation
}

func (p *profile) applied() bool { return meta.IsStatusConditionTrue(p.Status.Conditions, "Applied") }

// whyNotApplied returns why the named profile does not count as applied, or "". If final, waiting will not help.
func (p *profile) whyNotApplied(name string, settings v1alpha1.Settings) (reason string, final bool) {
	degraded := meta.FindStatusCondition(p.Status.Conditions, "Degraded")
	switch {
	case p.Spec.Config.TunedProfile != name:
		return "the operator has chosen the profile " + p.Spec.Config.TunedProfile, false
	case !p.reportsOn(name) || degraded == nil || degraded.Status == metav1.ConditionUnknown:
		return "the node has not reported on the profile", false
	case degraded.Status == metav1.ConditionTrue || warnsOf(degraded, settings):
		return fmt.Sprintf("TuneD reports %s: %s", degraded.Reason, degraded.Message), true
	case !p.applied():
		return "the node has not applied the profile", false
	}
	return "", false
}

// warnsOf reports whether TuneD has skipped one of the settings, which it does not count as degraded.
func warnsOf(degraded *metav1.Condition, settings v1alpha1.Settings) bool {
	if degraded.Reason != "TunedWarning" {
		return false
	}
	for name := range settings {
		if _, key := tunedconf.Option(name); strings.Contains(degraded.Message, key) {
			return true
		}
	}
	return false
}

// restored reports whether the node has applied a profile that is not ours.
// It ignores Degraded, which the node's own profile may always have been.
func (p *profile) restored() bool {
	name := p.Spec.Config.TunedProfile
	return !isOurs(name) && p.reportsOn(name) && p.applied()
}

func isOurs(name string) bool { return strings.HasPrefix(name, namePrefix) }
