// Package drain stops quietbench from holding nodes and restores them all, as is needed before it is uninstalled.
package drain

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// PolicyName names the chart's admission policy that refuses new holds, and the binding that turns it on.
const PolicyName = "quietbench-drained"

const (
	pollInterval = 250 * time.Millisecond
	undoTimeout  = 10 * time.Second
)

// Run stops new holds, revokes those that there are, and waits until every node is as it was found.
// If that fails it names the nodes and allows holds again, so a failed uninstall leaves quietbench working.
func Run(ctx context.Context, c client.Client, timeout time.Duration) error {
	if err := stopHolds(ctx, c); err != nil {
		return fmt.Errorf("stopping new holds (is quietbench installed?): %w", err)
	}
	err := awaitRestored(ctx, c, timeout)
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	undoErr := Undo(ctx, c)
	return errors.Join(err, undoErr)
}

// awaitRestored returns, after the timeout, what the last complete attempt found.
func awaitRestored(ctx context.Context, c client.Client, timeout time.Duration) error {
	var lastFound error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (bool, error) {
		err := checkStopped(ctx, c)
		if err == nil {
			err = revokeAll(ctx, c)
		}
		// An attempt that the timeout has cut short says less than the one before.
		if ctx.Err() == nil || lastFound == nil {
			lastFound = err
		}
		return err == nil, nil
	})
	if err != nil {
		return lastFound
	}
	return nil
}

// Undo allows new holds.
func Undo(ctx context.Context, c client.Client) error {
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: PolicyName}}
	return client.IgnoreNotFound(c.Delete(ctx, binding))
}

// stopHolds turns the policy on. The policy owns the binding, so uninstalling the chart removes that too.
func stopHolds(ctx context.Context, c client.Client) error {
	var policy admissionv1.ValidatingAdmissionPolicy
	if err := c.Get(ctx, client.ObjectKey{Name: PolicyName}, &policy); err != nil {
		return err
	}
	owner := metaapply.OwnerReference().WithAPIVersion(admissionv1.SchemeGroupVersion.String()).
		WithKind("ValidatingAdmissionPolicy").WithName(policy.Name).WithUID(policy.UID)
	spec := admissionapply.ValidatingAdmissionPolicyBindingSpec().
		WithPolicyName(PolicyName).WithValidationActions(admissionv1.Deny)
	binding := admissionapply.ValidatingAdmissionPolicyBinding(PolicyName).WithOwnerReferences(owner).WithSpec(spec)
	return c.Apply(ctx, binding, kube.FieldOwner, client.ForceOwnership)
}

// checkStopped tries a hold, because the API server takes a moment to enforce a new binding.
func checkStopped(ctx context.Context, c client.Client) error {
	probe := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
	probe.Spec.Hold = &v1alpha1.Hold{Since: metav1.Now(), Expires: metav1.Now()}
	err := c.Create(ctx, probe, client.DryRunAll)
	if err == nil {
		return errors.New("the API server still accepts new holds")
	}
	if strings.Contains(err.Error(), PolicyName) {
		return nil
	}
	return err
}

// revokeAll deletes each held BenchNode, and returns an error for each node that is not restored yet.
// The extender's finalizer keeps a BenchNode until then.
func revokeAll(ctx context.Context, c client.Client) error {
	var benches v1alpha1.BenchNodeList
	if err := c.List(ctx, &benches); err != nil {
		return err
	}
	var nodes corev1.NodeList
	if err := c.List(ctx, &nodes); err != nil {
		return err
	}
	reasons := map[string]string{}
	for _, node := range nodes.Items {
		if placement.IsReserved(&node) {
			reasons[node.Name] = "it is still tainted"
		}
	}
	for _, bench := range benches.Items {
		if bench.Spec.Hold != nil {
			reasons[bench.Name] = whyHeld(&bench)
			if bench.DeletionTimestamp == nil {
				if err := c.Delete(ctx, &bench); client.IgnoreNotFound(err) != nil {
					return err
				}
			}
		}
		if failure := benchnode.RestoreFailure(&bench); failure != "" {
			reasons[bench.Name] = failure
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		errs = append(errs, fmt.Errorf("node %s is not restored: %s", name, reasons[name]))
	}
	return errors.Join(errs...)
}

func whyHeld(bench *v1alpha1.BenchNode) string {
	switch {
	case !bench.Spec.Hold.Releasing:
		return "the extender has not begun to release it"
	case bench.Spec.Run != nil:
		return "its benchmark pods have not ended"
	}
	return "its agent has not confirmed that the settings are back"
}
