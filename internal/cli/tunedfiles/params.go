package tunedfiles

import (
	"go.yaml.in/yaml/v3"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// paramsFile writes a map that fits under a Benchmark's spec.matrix, and is a values file for Helm.
func paramsFile(params v1alpha1.Settings) (string, error) {
	typed := map[string]any{}
	for name, text := range params {
		typed[name] = matrix.Typed(string(text))
	}
	text, err := yaml.Marshal(typed)
	return comment("Parameters that are not listed keep their defaults.") + string(text), err
}
