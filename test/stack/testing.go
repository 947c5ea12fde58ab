package stack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// T is a stack in a test, which any error fails.
type T struct {
	testing.TB
	*Stack
}

// New starts a lab and a stack that end with the test.
func New(t testing.TB, labOptions lab.Options, options Options) T {
	t.Helper()
	s, err := Start(t.Context(), lab.New(t, labOptions), options)
	lab.Check(t, err)
	return T{TB: t, Stack: s}
}

// In is the same stack in a subtest.
func (s T) In(t testing.TB) T { return T{TB: t, Stack: s.Stack} }

// Must fails the test on an error.
func (s T) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Eventually waits until check returns nil.
func (s T) Eventually(check func() error) {
	s.Helper()
	s.Must(lab.Await(s.Context(), func(context.Context) error { return check() }))
}

// Create creates objects.
func (s T) Create(objects ...client.Object) {
	s.Helper()
	for _, object := range objects {
		s.Must(s.Client.Create(s.Context(), object))
	}
}

// Remove deletes objects.
func (s T) Remove(objects ...client.Object) {
	s.Helper()
	for _, object := range objects {
		s.Must(client.IgnoreNotFound(s.Client.Delete(s.Context(), object)))
	}
}

// Refresh reads an object again.
func (s T) Refresh(object client.Object) error {
	return s.Client.Get(s.Context(), client.ObjectKeyFromObject(object), object)
}

// Patch applies a JSON merge patch, given in YAML.
func (s T) Patch(object client.Object, patch string) {
	s.Helper()
	data, err := yaml.YAMLToJSON([]byte(patch))
	s.Must(err)
	s.Must(s.Client.Patch(s.Context(), object, client.RawPatch("application/merge-patch+json", data)))
}

// AddPool adds simulated nodes POOL-0, POOL-1 and so on, and returns the placement that selects them.
func (s T) AddPool(pool string, count int) string {
	s.Helper()
	for i := range count {
		node := lab.NodeObject(fmt.Sprintf("%s-%d", pool, i), map[string]string{v1alpha1.LabelPool: pool})
		s.Must(s.AddSimulatedNode(s.Context(), node))
	}
	const placement = "nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]"
	return fmt.Sprintf(placement, v1alpha1.LabelPool, pool)
}

// AwaitBound returns the pod's node.
func (s T) AwaitBound(pod *corev1.Pod) string {
	s.Helper()
	s.Eventually(func() error {
		if err := s.Refresh(pod); err != nil || pod.Spec.NodeName != "" {
			return err
		}
		return fmt.Errorf("pod %s is not bound: %v", pod.Name, pod.Status.Conditions)
	})
	return pod.Spec.NodeName
}

// AwaitRefusal waits until the scheduler gives this text as a reason why the pod is not bound.
func (s T) AwaitRefusal(pod *corev1.Pod, text string) {
	s.Helper()
	s.Eventually(func() error {
		s.Must(s.Refresh(pod))
		if pod.Spec.NodeName != "" {
			s.Fatalf("pod %s was bound to %s, and should be refused with %q", pod.Name, pod.Spec.NodeName, text)
		}
		hasText := func(condition corev1.PodCondition) bool { return strings.Contains(condition.Message, text) }
		if slices.ContainsFunc(pod.Status.Conditions, hasText) {
			return nil
		}
		return fmt.Errorf("pod %s does not say %q: %v", pod.Name, text, pod.Status.Conditions)
	})
}

// AwaitFree waits until no node whose name has the prefix is held, tainted or annotated by us.
func (s T) AwaitFree(prefix string) {
	s.Helper()
	s.Eventually(func() error {
		var nodes corev1.NodeList
		var benches v1alpha1.BenchNodeList
		err := errors.Join(s.Client.List(s.Context(), &nodes), s.Client.List(s.Context(), &benches))
		for _, node := range nodes.Items {
			marked := placement.IsReserved(&node) ||
				metav1.HasAnnotation(node.ObjectMeta, "karpenter.sh/do-not-disrupt")
			if strings.HasPrefix(node.Name, prefix) && marked {
				err = errors.Join(err, fmt.Errorf("node %s is still reserved", node.Name))
			}
		}
		for _, bench := range benches.Items {
			if strings.HasPrefix(bench.Name, prefix) && bench.Spec.Hold != nil {
				err = errors.Join(err, fmt.Errorf("node %s is still held: %+v", bench.Name, *bench.Spec.Hold))
			}
		}
		return err
	})
}

// Command prepares a quietbench command for the lab's administrator.
func (s T) Command(args ...string) *exec.Cmd {
	s.Helper()
	binary, err := lab.Binary(s.Context())
	s.Must(err)
	cmd := exec.CommandContext(s.Context(), binary, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+s.Kubeconfig)
	return cmd
}

// Output runs a quietbench command that must succeed, and returns its standard output.
func (s T) Output(stdin string, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.Fatalf("quietbench %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}
