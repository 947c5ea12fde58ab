package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// unrequestedMilliCPU is the demand counted for a pod that requests no CPU.
const unrequestedMilliCPU = 50

// infrastructureDomains own the labels that describe a machine. A node group cannot simply be given those.
var infrastructureDomains = []string{
	"kubernetes.io", "k8s.io", "cloud.google.com", "gke.io", "amazonaws.com", "k8s.aws", "aws.com",
	"azure.com", "ibm.com", "oraclecloud.com", "alibabacloud.com", "digitalocean.com", "karpenter.sh",
}

// demand is the CPU that waiting pods request of nodes with some labels.
type demand struct {
	labels   labels.Set
	milliCPU int64
}

// NodeGroupLabels returns the labels with which one new node group would serve
// the most waiting CPU. It starts from the labels with the most demand, and adds
// each next set that neither conflicts nor brings a new infrastructure label.
func NodeGroupLabels(waiting []*Member) labels.Set {
	merged := labels.Set{}
	for i, next := range largestDemandFirst(waiting) {
		compatible := !labels.Conflicts(merged, next.labels) && !addsInfrastructureLabel(merged, next.labels)
		if i == 0 || compatible {
			merged = labels.Merge(merged, next.labels)
		}
	}
	return merged
}

func largestDemandFirst(waiting []*Member) []demand {
	byLabels := map[string]demand{}
	for _, member := range waiting {
		wanted := labelsWantedBy(member)
		key := wanted.String()
		milliCPU := cmp.Or(member.Requests.MilliCPU, unrequestedMilliCPU)
		byLabels[key] = demand{labels: wanted, milliCPU: byLabels[key].milliCPU + milliCPU}
	}
	return slices.SortedFunc(maps.Values(byLabels), func(a, b demand) int {
		return cmp.Or(cmp.Compare(b.milliCPU, a.milliCPU), strings.Compare(a.labels.String(), b.labels.String()))
	})
}

// labelsWantedBy returns labels that would satisfy a waiting pod's nodeSelector,
// and the first term of its placement and of its node affinity.
func labelsWantedBy(member *Member) labels.Set {
	wanted := labels.Merge(nil, member.Waiting.Spec.NodeSelector)
	if member.Placement != nil {
		satisfyFirstTerm(wanted, member.Placement.NodeSelectorTerms)
	}
	satisfyFirstTerm(wanted, requiredAffinityTerms(member.Waiting))
	if wanted[v1alpha1.LabelPool] == "" {
		// Every marked pod requires this label, and any value will do.
		delete(wanted, v1alpha1.LabelPool)
	}
	return wanted
}

func requiredAffinityTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return nil
	}
	return required.NodeSelectorTerms
}

// satisfyFirstTerm adds to set the labels that the first term asks for and that set lacks.
func satisfyFirstTerm(set labels.Set, terms []corev1.NodeSelectorTerm) {
	if len(terms) == 0 {
		return
	}
	for _, r := range terms[0].MatchExpressions {
		if set.Has(r.Key) {
			continue
		}
		switch {
		case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0:
			set[r.Key] = r.Values[0]
		case r.Operator == corev1.NodeSelectorOpExists:
			set[r.Key] = ""
		}
	}
}

func addsInfrastructureLabel(present, added labels.Set) bool {
	for key := range added {
		if !present.Has(key) && isInfrastructure(key) {
			return true
		}
	}
	return false
}

func isInfrastructure(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	return prefixed && slices.ContainsFunc(infrastructureDomains, func(owner string) bool {
		return domain == owner || strings.HasSuffix(domain, "."+owner)
	})
}
