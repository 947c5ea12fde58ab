package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/admin/drain"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (d *doctor) checkPool(ctx context.Context) error {
	var nodes corev1.NodeList
	if err := d.client.List(ctx, &nodes, client.HasLabels{v1alpha1.LabelPool}); err != nil {
		return err
	}
	var benches v1alpha1.BenchNodeList
	if err := d.client.List(ctx, &benches); err != nil {
		return err
	}
	if len(nodes.Items) == 0 {
		return &fault{problem: "no node is in a pool", fix: "kubectl label node NODE " + v1alpha1.LabelPool + "=default"}
	}
	hasBackend := map[string]bool{}
	for _, bench := range benches.Items {
		hasBackend[bench.Name] = benchnode.BackendOf(&bench, d.now) != ""
	}
	var withoutBackend []string
	for _, node := range nodes.Items {
		if !hasBackend[node.Name] {
			withoutBackend = append(withoutBackend, node.Name)
		}
	}
	if len(withoutBackend) == 0 {
		return nil
	}
	return &fault{
		problem: "nothing tunes or measures " + strings.Join(withoutBackend, ", "),
		fix: fmt.Sprintf("read kubectl -n %s describe daemonset quietbench-agent; "+
			"its namespace needs the label pod-security.kubernetes.io/enforce=privileged, "+
			"and on OpenShift its account needs the SCC privileged, which the chart grants", d.namespace),
	}
}

func (d *doctor) checkRestored(ctx context.Context) error {
	var benches v1alpha1.BenchNodeList
	if err := d.client.List(ctx, &benches); err != nil {
		return err
	}
	var failures, withoutAgent []string
	for _, bench := range benches.Items {
		if failure := benchnode.RestoreFailure(&bench); failure != "" {
			failures = append(failures, bench.Name+": "+failure)
		} else if waitsForAbsentAgent(&bench, d.now) {
			withoutAgent = append(withoutAgent, bench.Name)
		}
	}
	switch {
	case len(failures) > 0:
		return &fault{problem: strings.Join(failures, "; "), fix: "make the setting writable, or reboot the node"}
	case len(withoutAgent) > 0:
		return &fault{
			problem: "no agent is there to put back " + strings.Join(withoutAgent, ", "),
			fix:     "start the agent there, which needs the label " + v1alpha1.LabelPool,
		}
	}
	return nil
}

// waitsForAbsentAgent reports whether a node's release cannot end, because no agent is there to restore it.
func waitsForAbsentAgent(bench *v1alpha1.BenchNode, now time.Time) bool {
	releasing := bench.Spec.Hold != nil && bench.Spec.Hold.Releasing && bench.Spec.Run == nil
	return releasing && benchnode.BackendOf(bench, now) == "" && !benchnode.Restored(bench, now)
}

func (d *doctor) checkNotDrained(ctx context.Context) error {
	key := client.ObjectKey{Name: drain.PolicyName}
	binding, err := kube.Find[admissionv1.ValidatingAdmissionPolicyBinding](ctx, d.client, key)
	if binding != nil {
		return &fault{problem: "quietbench is drained", fix: "quietbench drain --undo"}
	}
	return err
}
