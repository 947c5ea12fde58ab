package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// consumer is what one pod or one container used. Its names are the same in every trial.
type consumer struct {
	// container is empty for the pod as a whole.
	role, container string
	// used is empty if nothing is known.
	used []v1alpha1.Amount
}

func (c consumer) labels() map[string]string {
	labels := map[string]string{results.PodLabel: c.role}
	if c.container != "" {
		labels[results.ContainerLabel] = c.container
	}
	return labels
}

// usage returns what the agents saw the trial's pods use. The pods of one role count together.
func (o *Observation) usage() []v1alpha1.Metric {
	var consumers []consumer
	for _, pod := range o.Pods {
		consumers = append(consumers, o.consumersIn(pod)...)
	}
	// The order of the pods depends on their names, which differ from trial to trial.
	slices.SortStableFunc(consumers, func(a, b consumer) int { return strings.Compare(a.role, b.role) })
	var metrics []v1alpha1.Metric
	for _, alike := range lo.PartitionBy(consumers, func(c consumer) string { return c.role + "/" + c.container }) {
		for _, first := range alike[0].used {
			if total, known := totalOf(alike, first.Name); known {
				metrics = append(metrics, results.UsageMetric(total, alike[0].labels()))
			}
		}
	}
	return metrics
}

// consumersIn lists a pod's containers and the pod itself, or nothing if none of them has started.
func (o *Observation) consumersIn(pod *corev1.Pod) []consumer {
	role := o.roleOf(pod)
	report := o.usageOf(pod)
	var consumers []consumer
	sawAll := true
	for _, status := range statusesOf(pod) {
		if !hasStarted(status) {
			continue
		}
		_, id, _ := strings.Cut(status.ContainerID, "://")
		seen, found := lo.Find(report.Containers, func(c v1alpha1.ContainerUsage) bool { return c.ID == id })
		sawAll = sawAll && found
		consumers = append(consumers, consumer{role: role, container: status.Name, used: seen.Used})
	}
	if len(consumers) == 0 {
		return nil
	}
	consumers = append(consumers, consumer{role: role, used: report.Used})
	if !sawAll {
		// The agent may have put the use of a container that it missed down to another.
		for i := range consumers {
			consumers[i].used = nil
		}
	}
	return consumers
}

// roleOf calls the server's pod "server", unless pods of the workload have that role.
func (o *Observation) roleOf(pod *corev1.Pod) string {
	const server = "server"
	hasShortName := func(other *corev1.Pod) bool { return other.Labels[v1alpha1.LabelRole] == server }
	if isServer(pod) && !slices.ContainsFunc(o.Pods, hasShortName) {
		return server
	}
	return cmp.Or(pod.Labels[v1alpha1.LabelRole], "main")
}

// usageOf is empty if no agent has reported on the pod.
func (o *Observation) usageOf(pod *corev1.Pod) v1alpha1.PodUsage {
	node, _ := lo.Find(o.Nodes, func(n Node) bool { return n.Name == pod.Spec.NodeName })
	closed := o.readBack(node)
	if closed == nil {
		return v1alpha1.PodUsage{}
	}
	report, _ := lo.Find(closed.Usage, func(u v1alpha1.PodUsage) bool { return u.UID == pod.UID })
	return report
}

// totalOf adds up one amount, or takes the highest peak. It is unknown if any consumer lacks the amount.
func totalOf(consumers []consumer, name v1alpha1.UsageName) (total v1alpha1.Amount, known bool) {
	total.Name = name
	for _, c := range consumers {
		amount, found := lo.Find(c.used, func(a v1alpha1.Amount) bool { return a.Name == name })
		switch {
		case !found:
			return v1alpha1.Amount{}, false
		case name == v1alpha1.UsageMemoryPeak:
			total.Value = max(total.Value, amount.Value)
			total.Resolution = max(total.Resolution, amount.Resolution)
		default:
			total.Value += amount.Value
			total.Resolution += amount.Resolution
		}
	}
	return total, true
}
