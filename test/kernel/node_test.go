package kernel

import (
	"context"
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// node is the VM and its cluster in one test, which any error fails.
type node struct {
	stack.T
	t  *testing.T
	vm *lab.VM
}

// group runs a subtest that has subtests.
func (n node) group(name string, run func(node)) {
	n.t.Run(name, func(t *testing.T) { run(node{T: n.In(t), t: t, vm: n.vm}) })
}

// test runs a subtest once the node is free and Quiet. If it fails, it shows the agent's log.
func (n node) test(name string, run func(node)) {
	n.group(name, func(n node) {
		defer n.logAgentOnFailure()
		n.awaitRestored()
		n.awaitCondition(v1alpha1.ConditionQuiet, metav1.ConditionTrue)
		run(n)
	})
}

// eventually waits until check returns nil.
func (n node) eventually(check func() error) {
	n.Helper()
	n.Must(lab.AwaitVM(n.Context(), func(context.Context) error { return check() }))
}

// shell runs a script in the VM, and returns its output.
func (n node) shell(script string) string {
	n.Helper()
	output, err := n.vm.Run(n.Context(), script)
	n.Must(err)
	return output
}

func (n node) benchNode() (*v1alpha1.BenchNode, error) {
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: n.vm.Name}}
	return bench, n.Refresh(bench)
}

// awaitCondition returns the message of a condition of the BenchNode, once it has the status.
func (n node) awaitCondition(conditionType string, status metav1.ConditionStatus) string {
	n.Helper()
	var condition *metav1.Condition
	n.eventually(func() error {
		bench, err := n.benchNode()
		if err != nil {
			return err
		}
		condition = meta.FindStatusCondition(bench.Status.Conditions, conditionType)
		if condition == nil || condition.Status != status {
			return fmt.Errorf("%s is not %s: %+v", conditionType, status, condition)
		}
		return nil
	})
	n.Logf("%s=%s %s: %s", conditionType, status, condition.Reason, condition.Message)
	return condition.Message
}

// awaitRestored waits until the node is free, and its agent says that it has put all settings back.
func (n node) awaitRestored() {
	n.Helper()
	n.eventually(func() error {
		bench, err := n.benchNode()
		if err != nil {
			return err
		}
		free := bench.Spec.Hold == nil && bench.Status.Run == nil
		if !free || !meta.IsStatusConditionTrue(bench.Status.Conditions, v1alpha1.ConditionRestored) {
			return fmt.Errorf("the node is not free and restored: %s", asJSON(bench))
		}
		return nil
	})
}

func (n node) pods(namespace string, labels client.MatchingLabels) []corev1.Pod {
	n.Helper()
	var pods corev1.PodList
	n.Must(n.Client.List(n.Context(), &pods, client.InNamespace(namespace), labels))
	return pods.Items
}

// awaitRunning returns a running pod with these labels.
func (n node) awaitRunning(namespace string, labels client.MatchingLabels) *corev1.Pod {
	n.Helper()
	var running *corev1.Pod
	n.eventually(func() error {
		for _, pod := range n.pods(namespace, labels) {
			if pod.Status.Phase == corev1.PodRunning {
				running = &pod
				return nil
			}
		}
		return fmt.Errorf("no pod with the labels %v runs", labels)
	})
	return running
}

// remove deletes an object, and waits until its pods, which have these labels, are gone.
func (n node) remove(object client.Object, labels client.MatchingLabels) {
	n.Helper()
	n.Remove(object)
	n.eventually(func() error {
		if len(n.pods(metav1.NamespaceDefault, labels)) > 0 {
			return errors.New("a pod of " + object.GetName() + " is left")
		}
		return nil
	})
}

func (n node) agentPod() *corev1.Pod {
	n.Helper()
	return n.awaitRunning(stack.Namespace, client.MatchingLabels{"app.kubernetes.io/component": "agent"})
}

func (n node) logAgentOnFailure() {
	if !n.Failed() {
		return
	}
	output, _ := stack.Run(n.t, n.Kubeconfig, "", "kubectl", "logs", "--namespace", stack.Namespace,
		"daemonset/quietbench-agent", "--tail=8") // An error is in the output too.
	n.Logf("The agent's log ends:\n%s", output)
}
