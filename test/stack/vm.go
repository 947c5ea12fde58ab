package stack

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// vmValues let the agent's pod onto the VM, and onto no node that shares this machine's kernel.
const vmValues = `
server: {nodeSelector: {kubernetes.io/hostname: system}}
agent: {nodeSelector: {kubernetes.io/hostname: vm}}
`

// InstallWithVM is like Install, and adds a VM as the only pool node. The chart's DaemonSet runs its agent.
// The package must call lab.FetchVM before lab.Main.
func InstallWithVM(t testing.TB) (T, *lab.VM) {
	t.Helper()
	c := newAuditedLab(t)
	vm, err := c.StartVM(t.Context(), "vm", c.imageArchive)
	lab.Check(t, err)
	s := c.install(t, vmValues)
	s.Must(vm.AwaitReady(t.Context()))
	// It joins the pool only now, so that helm does not wait for its agent.
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: vm.Name}}
	s.Patch(node, fmt.Sprintf("metadata: {labels: {%s: lab}}", v1alpha1.LabelPool))
	return s, vm
}
