package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// checkMetadata refuses labels and annotations that no object can have, and those that are quietbench's to set.
func checkMetadata(source *v1alpha1.WorkloadMetadata) error {
	if source == nil {
		return nil
	}
	keys := slices.Concat(slices.Sorted(maps.Keys(source.Labels)), slices.Sorted(maps.Keys(source.Annotations)))
	for _, key := range keys {
		if strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
			return fmt.Errorf("workload: the planner sets the labels and annotations of quietbench.dev, such as %s", key)
		}
	}
	path := field.NewPath("workload", "metadata")
	problems := slices.Concat(
		metavalidation.ValidateLabels(source.Labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(source.Annotations, path.Child("annotations")))
	return problems.ToAggregate()
}
