package bundle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// AddEmptyPod adds a pod that asks for nothing.
func (b *Bundle) AddEmptyPod() {
	b.pods = append(b.pods, &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{}}}})
}

// AddNamed adds an object of the cluster: pod/NAME, benchmark/NAME, or for a bare NAME whichever exists.
func (b *Bundle) AddNamed(ctx context.Context, c *cluster.Client, reference string) error {
	kind, name, hasKind := strings.Cut(reference, "/")
	if !hasKind {
		kind, name = "", reference
	}
	kind = strings.ToLower(kind)
	if !strings.HasPrefix(kind, "bench") {
		pod, err := kube.Find[corev1.Pod](ctx, c, c.Key(name))
		if err != nil {
			return err
		}
		if pod != nil {
			b.pods = append(b.pods, pod)
			return nil
		}
	}
	if !strings.HasPrefix(kind, "po") {
		benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, c, c.Key(name))
		if err != nil {
			return cluster.ExplainNoKind(err)
		}
		if benchmark != nil {
			b.Benchmarks = append(b.Benchmarks, benchmark)
			return nil
		}
	}
	return fmt.Errorf("namespace %s has no pod or Benchmark %q", c.Namespace, reference)
}

// Request is what the bundle's one pod or Benchmark asks of a node.
func (b *Bundle) Request() (*placement.Request, error) {
	if len(b.pods)+len(b.Benchmarks) != 1 {
		return nil, errors.New("give exactly one pod or Benchmark")
	}
	if len(b.Benchmarks) == 1 {
		p, err := b.plan(b.Benchmarks[0])
		if err != nil {
			return nil, err
		}
		return p.Request()
	}
	pod := b.pods[0]
	if pod.UID == "" {
		// The pod is not from the cluster, so the webhook has not marked it.
		metav1.SetMetaDataLabel(&pod.ObjectMeta, v1alpha1.LabelBenchmark, "")
		if err := marking.MarkPod(pod, b.Inputs.Catalog, marking.OwnScheduler); err != nil {
			return nil, err
		}
	}
	return placement.ParseRequest(pod, b.Inputs.Catalog)
}
