package bundle

import (
	"bytes"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// YAML returns one file with all the objects. The Benchmarks come last, as they are now and not as they were read.
func (b *Bundle) YAML() ([]byte, error) {
	var objects [][]byte
	for _, document := range b.Documents {
		if document.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("Benchmark") {
			continue
		}
		text, err := yaml.JSONToYAML(document.JSON)
		if err != nil {
			return nil, err
		}
		objects = append(objects, text)
	}
	for _, benchmark := range b.Benchmarks {
		text, err := yaml.Marshal(benchmark)
		if err != nil {
			return nil, err
		}
		objects = append(objects, text)
	}
	return bytes.Join(objects, []byte("---\n")), nil
}
