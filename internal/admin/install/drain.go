package install

import (
	"cmp"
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

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// DrainPolicy names the chart's admission policy that refuses new holds, and the binding that turns it on.
const DrainPolicy = "quietbench-drained"

const drainPoll = 250 * time.Millisecond

// Drain stops new holds, revokes those that there are, and waits until every node is as it was found.
// If that fails it names the nodes and allows holds again, so a failed uninstall leaves quietbench working.
func Drain(ctx context.Context, c client.Client, timeout time.Duration) error {
	if err := stopHolds(ctx, c); err != nil {
		return fmt.Errorf("stopping new holds (is quietbench installed?): %w", err)
	}
	var last error
	if wait.PollUntilContextTimeout(ctx, drainPoll, timeout, true, func(ctx context.Context) (bool, error) {
		err := checkStopped(ctx, c)
		if err == nil {
			err = revokeAll(ctx, c)
		}
		if ctx.Err() == nil || last == nil {
			last = err
		}
		return err == nil, nil
	}) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return errors.Join(last, Undrain(ctx, c))
}

// Undrain allows new holds.
func Undrain(ctx context.Context, c client.Client) error {
	return client.IgnoreNotFound(c.Delete(ctx, &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: DrainPolicy}}))
}

// stopHolds makes a binding that goes when the policy does, and so lasts until the extender is uninstalled too.
func stopHolds(ctx context.Context, c client.Client) error {
	var policy admissionv1.ValidatingAdmissionPolicy
	if err := c.Get(ctx, client.ObjectKey{Name: DrainPolicy}, &policy); err != nil {
		return err
	}
	owner := metaapply.OwnerReference().WithAPIVersion(admissionv1.SchemeGroupVersion.String()).
		WithKind("ValidatingAdmissionPolicy").WithName(policy.Name).WithUID(policy.UID)
	binding := admissionapply.ValidatingAdmissionPolicyBinding(DrainPolicy).WithOwnerReferences(owner).
		WithSpec(admissionapply.ValidatingAdmissionPolicyBindingSpec().WithPolicyName(DrainPolicy).WithValidationActions(admissionv1.Deny))
	return c.Apply(ctx, binding, fieldOwner, client.ForceOwnership)
}

// checkStopped tries a hold, because the API server takes a moment to heed a new binding.
func checkStopped(ctx context.Context, c client.Client) error {
	probe := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
	probe.Spec.Hold = &v1alpha1.Hold{Since: metav1.Now(), Expires: metav1.Now()}
	err := c.Create(ctx, probe, client.DryRunAll)
	if err != nil && strings.Contains(err.Error(), DrainPolicy) {
		return nil
	}
	return cmp.Or(err, errors.New("the API server still accepts new holds"))
}

// revokeAll deletes each held BenchNode, which the extender keeps until its node is put back.
func revokeAll(ctx context.Context, c client.Client) error {
	var benches v1alpha1.BenchNodeList
	var nodes corev1.NodeList
	if err := cmp.Or(c.List(ctx, &benches), c.List(ctx, &nodes)); err != nil {
		return err
	}
	reasons := map[string]string{}
	for _, node := range nodes.Items {
		if slices.ContainsFunc(node.Spec.Taints, placement.IsReservation) {
			reasons[node.Name] = "it is still tainted"
		}
	}
	for _, bench := range benches.Items {
		if hold := bench.Spec.Hold; hold != nil {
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
