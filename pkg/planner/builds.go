package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results/history"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxListedBuilds is how many of the newest Builds a history looks at. It remembers twice as many.
const maxListedBuilds = 1000

var buildKind = schema.GroupVersionKind{Group: "build.openshift.io", Version: "v1", Kind: "Build"}

// build is what we read of an OpenShift Build.
type build struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Phase  string `json:"phase"`
		Config struct {
			Name string `json:"name"`
		} `json:"config"`
		Reference string `json:"outputDockerImageReference"`
		Output    struct {
			To struct {
				Digest string `json:"imageDigest"`
			} `json:"to"`
		} `json:"output"`
	} `json:"status"`
}

// image returns the Build's output by digest, since every Build of a BuildConfig pushes to the same tag.
func (b build) image() string {
	repository := b.Status.Reference
	digest := b.Status.Output.To.Digest
	if repository == "" || digest == "" {
		return cmp.Or(repository, b.Name)
	}
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository + "@" + digest
}

// completedBuilds returns the builds in the Benchmark's status, followed by those that have completed since.
// A history keeps only those that it has yet to measure, so there is always room for more.
func (p *planner) completedBuilds(ctx context.Context, benchmark *v1alpha1.Benchmark) ([]string, error) {
	if len(benchmark.Spec.BuildConfigs) == 0 {
		return nil, nil
	}
	builds, err := p.listBuilds(ctx, benchmark.Namespace)
	if err != nil {
		return nil, err
	}
	completed := lo.FilterMap(builds, func(b build, _ int) (string, bool) {
		return b.image(), b.Status.Phase == "Complete" && slices.Contains(benchmark.Spec.BuildConfigs, b.Status.Config.Name)
	})
	images := lo.Uniq(slices.Concat(benchmark.Status.Builds, completed))
	if benchmark.Spec.History != nil {
		listed := slices.Concat(benchmark.Status.Builds, lo.Subset(completed, -maxListedBuilds, maxListedBuilds))
		images = history.Unmeasured(lo.FromPtr(benchmark.Status.History), listed)
	}
	return lo.Slice(images, 0, plan.MaxBuildsInStatus), nil
}

// listBuilds returns a namespace's Builds, oldest first.
func (p *planner) listBuilds(ctx context.Context, namespace string) ([]build, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(buildKind)
	err := p.apiReader.List(ctx, list, client.InNamespace(namespace))
	if meta.IsNoMatchError(err) {
		return nil, missingKindError("buildConfigs needs OpenShift's Build API, which this cluster lacks")
	}
	if err != nil {
		return nil, fmt.Errorf("listing Builds: %w", err)
	}
	builds := make([]build, len(list.Items))
	for i, item := range list.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &builds[i]); err != nil {
			return nil, fmt.Errorf("reading Build %s: %w", item.GetName(), err)
		}
	}
	slices.SortStableFunc(builds, func(a, b build) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return builds, nil
}
