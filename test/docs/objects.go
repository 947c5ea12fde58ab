package docs

import (
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// aroundSpec makes a Benchmark of part of a spec. Its container has the page's name.
const aroundSpec = `apiVersion: quietbench.dev/v1alpha1
kind: Benchmark
metadata: {name: %[1]s-line-%[2]d}
%[3]s  workload:
    template: "template: {spec: {containers: [{name: %[1]s, image: example}]}}"
`

// tryObjects has the API server check the objects as they are written. Unless the page
// has a use of its own for them, it then applies them, and runs the Benchmarks shortened.
func (r *Reader) tryObjects(s step) error {
	text := s.text
	if strings.HasPrefix(text, "spec:\n") {
		text = fmt.Sprintf(aroundSpec, r.name(), s.line, text)
	}
	if _, err := r.shell("kubectl apply --dry-run=server --validate=strict -f -", text); err != nil {
		return err
	}
	short, benchmarks, err := Shorten(text)
	if err != nil || s.file != "" {
		return err
	}
	command := "quietbench run -f -"
	if len(benchmarks) == 0 {
		command = "kubectl apply -f -"
	}
	_, err = r.shell(command, short)
	return err
}

// fewestTuningTrials leaves two to search with, beside the closing comparison.
const fewestTuningTrials = 12

// Shorten returns the objects with each Benchmark cut to the fewest trials, and those Benchmarks.
// It refuses YAML that means something other than it seems to.
func Shorten(text string) (short string, benchmarks []*v1alpha1.Benchmark, err error) {
	documents, surprises, err := manifest.Read(strings.NewReader(text), "the manifest")
	if err != nil {
		return "", nil, err
	}
	if len(surprises) > 0 {
		return "", nil, fmt.Errorf("%v", surprises)
	}
	for _, document := range documents {
		object := document.JSON
		if document.Kind == "Benchmark" {
			benchmark := &v1alpha1.Benchmark{}
			if err := yaml.UnmarshalStrict(object, benchmark); err != nil {
				return "", nil, err
			}
			if benchmark.Spec.Tuning != nil {
				benchmark.Spec.Tuning.Trials = fewestTuningTrials
			} else {
				benchmark.Spec.Repetitions = v1alpha1.Repetitions{Min: 1, Max: 1}
			}
			// So few trials could not pass a gate on a change.
			for i := range benchmark.Spec.Metrics {
				benchmark.Spec.Metrics[i].FailIfWorse = ""
			}
			if object, err = yaml.Marshal(benchmark); err != nil {
				return "", nil, err
			}
			benchmarks = append(benchmarks, benchmark)
		}
		short += fmt.Sprintf("---\n%s\n", object)
	}
	return short, benchmarks, nil
}
