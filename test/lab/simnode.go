package lab

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/quietbench/quietbench/test/programs"
)

// NodeObject returns a Ready node with 4 CPUs and 16 GiB, to adjust and pass to AddSimulatedNode.
func NodeObject(name string, labels map[string]string) *corev1.Node {
	all := map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"}
	maps.Copy(all, labels)
	resources := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("4"),
		corev1.ResourceMemory: resource.MustParse("16Gi"),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: all},
		Status: corev1.NodeStatus{
			Capacity:    resources,
			Allocatable: resources.DeepCopy(),
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			NodeInfo: corev1.NodeSystemInfo{
				BootID:          string(uuid.NewUUID()),
				KernelVersion:   "6.12.0",
				KubeletVersion:  "v" + programs.KubernetesVersion,
				OperatingSystem: "linux",
				Architecture:    "amd64",
			},
		},
	}
}

// AddSimulatedNode creates a Node with no machine behind it. Pods that are
// bound to it stay Pending unless SimulateKubelets has been called.
func (c *Cluster) AddSimulatedNode(ctx context.Context, node *corev1.Node) error {
	s := c.ensureSimulator()
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: s.address.IP.String()}}
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(s.address.Port)
	s.nodes.Store(node.Name, true)
	return c.Client.Create(ctx, node)
}
