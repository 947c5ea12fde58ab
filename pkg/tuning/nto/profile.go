package nto

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// profile is the operator's Profile object for one node.
type profile struct {
	Spec struct {
		Config struct {
			TunedProfile string `json:"tunedProfile"`
		} `json:"config"`
	} `json:"spec"`
	Status struct {
		TunedProfile string             `json:"tunedProfile"`
		Conditions   []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// reportsOn reports whether the named profile is asked for, and the status is about it. The generation is
// no help: a Tuned for any node raises it, and the status is rewritten only when this node's profile changes.
func (p *profile) reportsOn(name string) bool {
	return p.Spec.Config.TunedProfile == name && p.Status.TunedProfile == name
}

func (p *profile) applied() bool { return meta.IsStatusConditionTrue(p.Status.Conditions, "Applied") }

// whyNotApplied returns why the named profile does not count as applied, or "". If final, waiting will not help.
// A warning is no reason: the operator leaves out its text, and stock profiles cause some.
func (p *profile) whyNotApplied(name string) (reason string, final bool) {
	degraded := meta.FindStatusCondition(p.Status.Conditions, "Degraded")
	switch {
	case p.Spec.Config.TunedProfile != name:
		return "the operator has chosen the profile " + p.Spec.Config.TunedProfile, false
	case !p.reportsOn(name) || degraded == nil || degraded.Status == metav1.ConditionUnknown:
		return "the node has not reported on the profile", false
	case degraded.Status == metav1.ConditionTrue:
		const format = "TuneD reports %s (see the log of the node's tuned pod): %s"
		return fmt.Sprintf(format, degraded.Reason, degraded.Message), true
	case !p.applied():
		return "the node has not applied the profile", false
	}
	return "", false
}

// restored reports whether the node has applied a profile that is not ours.
// It ignores Degraded, which the node's own profile may always have been.
func (p *profile) restored() bool {
	name := p.Spec.Config.TunedProfile
	return !isOurs(name) && p.reportsOn(name) && p.applied()
}

func isOurs(name string) bool { return strings.HasPrefix(name, namePrefix) }
