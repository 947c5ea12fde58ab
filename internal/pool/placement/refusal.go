package placement

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Refusal says why a node is not offered. The zero value accepts it.
type Refusal struct {
	// Code is the value of a metric's reason label.
	Code string
	// Text follows a count in the scheduler's event: "3 node(s) are not ready". It names no
	// node and, unless it is for a few nodes, no live number, so that refusals group and stay stable.
	Text string
}

// Refused reports whether the node is not offered.
func (r Refusal) Refused() bool { return r.Code != "" }

// Refusals of a node that does not suit the request.
var (
	notInPool     = Refusal{Code: "NotInPool", Text: "node(s) lack the label " + v1alpha1.LabelPool}
	notReady      = Refusal{Code: "NotReady", Text: "node(s) are not ready or are cordoned"}
	notSelected   = Refusal{Code: "Selector", Text: "node(s) do not match the placement"}
	notForProfile = Refusal{Code: "ProfileSelector", Text: "node(s) do not match the TuningProfile's nodeSelectorTerms"}
	noBackend     = Refusal{Code: "NoBackend", Text: "node(s) have no running quietbench agent to apply the settings"}
	sharedKernel  = Refusal{
		Code: "SharedKernel",
		Text: "node(s) share one kernel, so a group cannot have machine-wide settings on several of them",
	}
	oldKubelet = Refusal{
		Code: "OldKubelet",
		Text: "node(s) are older than Kubernetes 1.32, and do not let a pod set tcp_rmem or tcp_wmem: set hostNetwork",
	}
	noTuneD = Refusal{Code: "NoTuneD", Text: "node(s) have no Node Tuning Operator to apply the TuneD profile"}
)

func settingFailed(message string) Refusal {
	return Refusal{Code: "SettingFailed", Text: "node(s) are not tried after a setting failed: " + message}
}

// Refusals of a node that cannot be held now.
var (
	heldByOther  = Refusal{Code: "Held", Text: "node(s) are held by another benchmark"}
	notRestored  = Refusal{Code: "NotRestored", Text: "node(s) could not be restored: see kubectl describe benchnodes"}
	keptForOther = Refusal{Code: "Turn", Text: "node(s) are kept for a benchmark that is ahead in the queue"}
	awaitsAgent  = Refusal{Code: "AwaitsAgent", Text: "node(s) are new, and their quietbench agent has yet to report"}
	noisy        = Refusal{Code: "Noisy", Text: "node(s) were measured noisy: kubectl describe benchnodes says why"}
	// KernelTaken refuses a node because of another with the same kernel, as in kind.
	KernelTaken = Refusal{
		Code: "KernelTaken",
		Text: "node(s) share a kernel with a held node, and machine-wide settings would reach both",
	}
	poolLimit      = Refusal{Code: "PoolLimit", Text: "node(s) are in a pool that has reached its limit of held nodes"}
	namespaceLimit = Refusal{Code: "NamespaceLimit", Text: "node(s) would pass the namespace's limit of held nodes"}
	tooFew         = Refusal{Code: "TooFew", Text: "node(s) are free, but fewer than the group needs"}
	tooFewInZone   = Refusal{Code: "TooFew", Text: "node(s) are free, but fewer than the group needs in one zone"}
)

func noisyBecause(cause string) Refusal {
	return Refusal{Code: noisy.Code, Text: "node(s) were measured noisy: " + cause}
}

func tooBusy(resource corev1.ResourceName, source v1alpha1.UsageSource) Refusal {
	return Refusal{Code: "Busy", Text: fmt.Sprintf("node(s) are too busy: %s %s", resource, source)}
}

func unknownUsage(source v1alpha1.UsageSource) Refusal {
	return Refusal{Code: "UnknownUsage", Text: "node(s) have no recent usage from " + string(source)}
}

// Refusals for a pod whose group already holds nodes.
var (
	// OutsideGroup refuses any other node, because a group has one hold at a time.
	OutsideGroup    = Refusal{Code: "OutsideGroup", Text: "node(s) are not among those that the group holds"}
	groupIncomplete = Refusal{Code: "GroupIncomplete", Text: "node(s) wait for the rest of the group's nodes"}
	otherRole       = Refusal{Code: "OtherRole", Text: "node(s) are for other pods of the group"}
	otherRun        = Refusal{Code: "OtherRun", Text: "node(s) still run the group's pods under other settings"}
)
