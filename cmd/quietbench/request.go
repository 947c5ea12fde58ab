package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

// requestFlags find what explain and capacity are asked about.
type requestFlags struct {
	files   *[]string
	cluster *clusterFlags
	pool    *config.Pool
}

func addRequestFlags(cmd *cobra.Command) requestFlags {
	return requestFlags{addFileFlag(cmd), addClusterFlags(cmd), addPoolFlags(cmd)}
}

// judge reads the pool and the named pod or Benchmark, or the one in the files.
// With neither, it judges a pod that asks for nothing.
func (f requestFlags) judge(cmd *cobra.Command, name string) (*placement.Evaluator, *placement.Pool, error) {
	b, err := readBundle(cmd, *f.files)
	if err != nil {
		return nil, nil, err
	}
	c, err := f.cluster.connect()
	if err != nil {
		return nil, nil, err
	}
	switch {
	case name != "":
		err = b.fetch(cmd, c, name)
	case len(*f.files) == 0:
		b.pods = []*corev1.Pod{{Spec: corev1.PodSpec{Containers: []corev1.Container{{}}}}}
	}
	if err = cmp.Or(err, b.addCluster(cmd, c)); err != nil {
		return nil, nil, err
	}
	request, err := b.request(cmd)
	if err != nil {
		return nil, nil, err
	}
	pool, err := cache.Load(cmd.Context(), c.config, *f.pool)
	if err != nil {
		return nil, nil, err
	}
	if source := request.Utilization.Source; pool.UsageFailures[source] != nil {
		warn(cmd, fmt.Sprintf("there is no usage from %s: %v", source, pool.UsageFailures[source]))
	}
	return placement.NewEvaluator(pool, request, time.Now()), pool, nil
}

// fetch adds the object of that name: pod/NAME, benchmark/NAME, or whichever exists.
func (b *bundle) fetch(cmd *cobra.Command, c *cluster, name string) error {
	kind, bare, qualified := strings.Cut(name, "/")
	if !qualified {
		kind, bare = "", name
	}
	kind = strings.ToLower(kind)
	key := client.ObjectKey{Namespace: c.namespace, Name: bare}
	if !strings.HasPrefix(kind, "bench") {
		if pod, err := kube.Find[corev1.Pod](cmd.Context(), c, key); pod != nil || err != nil {
			b.pods = append(b.pods, pod)
			return err
		}
	}
	if !strings.HasPrefix(kind, "po") {
		if benchmark, err := kube.Find[v1alpha1.Benchmark](cmd.Context(), c, key); benchmark != nil || err != nil {
			b.benchmarks = append(b.benchmarks, benchmark)
			return notInstalled(err)
		}
	}
	return fmt.Errorf("namespace %s has no pod or Benchmark %q", c.namespace, name)
}

func (b *bundle) request(cmd *cobra.Command) (*placement.Request, error) {
	if len(b.pods)+len(b.benchmarks) != 1 {
		return nil, errors.New("give exactly one pod or Benchmark")
	}
	if len(b.benchmarks) == 1 {
		p, err := b.plan(cmd, b.benchmarks[0])
		if err != nil {
			return nil, err
		}
		return p.Request()
	}
	pod := b.pods[0]
	if pod.UID == "" {
		// It has not met the webhook yet.
		metav1.SetMetaDataLabel(&pod.ObjectMeta, v1alpha1.LabelBenchmark, "")
		if err := marking.MarkPod(pod, b.context.Catalog, marking.OwnScheduler); err != nil {
			return nil, err
		}
	}
	return placement.ParseRequest(pod, b.context.Catalog)
}
