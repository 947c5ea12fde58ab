package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// unrequestedMilliCPU weighs a pod that requests no CPU.
const unrequestedMilliCPU = 50

// infrastructureDomains own the labels that describe a machine. A node group cannot simply be given those.
var infrastructureDomains = []string{
	"kubernetes.io", "k8s.io", "cloud.google.com", "gke.io", "amazonaws.com", "k8s.aws", "aws.com",
	"azure.com", "ibm.com", "oraclecloud.com", "alibabacloud.com", "digitalocean.com", "karpenter.sh",
}

// NodeGroupLabels returns the labels with which one new node group would serve
// the most waiting CPU. It starts from the selector that holds the most, and
// adds each next one that neither conflicts nor brings a new infrastructure label.
func NodeGroupLabels(waiting []*Member) labels.Set {
	type demand struct {
		labels   labels.Set
		milliCPU int64
	}
	bySelector := map[string]demand{}
	for _, member := range waiting {
		wanted := labelsWantedBy(member.Waiting)
		key := wanted.String()
		bySelector[key] = demand{wanted, bySelector[key].milliCPU + cmp.Or(member.Requests.MilliCPU, unrequestedMilliCPU)}
	}
	demands := slices.SortedFunc(maps.Values(bySelector), func(a, b demand) int {
		return cmp.Or(cmp.Compare(b.milliCPU, a.milliCPU), strings.Compare(a.labels.String(), b.labels.String()))
	})
	merged := labels.Set{}
	for i, next := range demands {
		bringsInfrastructure := slices.ContainsFunc(slices.Collect(maps.Keys(next.labels)), func(key string) bool {
			return !merged.Has(key) && isInfrastructure(key)
		})
		if i == 0 || (!labels.Conflicts(merged, next.labels) && !bringsInfrastructure) {
			merged = labels.Merge(merged, next.labels)
		}
	}
	return merged
}

// labelsWantedBy returns labels that would satisfy the pod's nodeSelector, and
// the first term of its node affinity and of its placement.
func labelsWantedBy(pod *corev1.Pod) labels.Set {
	wanted := labels.Merge(nil, pod.Spec.NodeSelector)
	placement, _ := Of(pod.Annotations)
	alternatives := [][]corev1.NodeSelectorTerm{placement.NodeSelectorTerms}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		alternatives = append(alternatives, a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms)
	}
	for _, terms := range alternatives {
		if len(terms) == 0 {
			continue
		}
		for _, r := range terms[0].MatchExpressions {
			switch {
			case wanted.Has(r.Key):
			case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) > 0:
				wanted[r.Key] = r.Values[0]
			case r.Operator == corev1.NodeSelectorOpExists:
				wanted[r.Key] = ""
			}
		}
	}
	return wanted
}

func isInfrastructure(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	return prefixed && slices.ContainsFunc(infrastructureDomains, func(owner string) bool {
		return domain == owner || strings.HasSuffix(domain, "."+owner)
	})
}
