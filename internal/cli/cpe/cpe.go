// Package cpe converts the files of IBM's cpe-operator (CPE) to quietbench's
// kinds. What has no counterpart is named in a warning, never dropped in silence.
package cpe

import (
	"encoding/json"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var groupVersion = schema.GroupVersion{Group: "cpe.cogadvisor.io", Version: "v1"}

// Result is what a set of files becomes.
type Result struct {
	// Converted are quietbench's objects, and Others the documents that were not CPE's.
	Converted, Others []manifest.Document
	Warnings          []string
}

type converter struct {
	Result
	// source is the document that is being converted.
	source manifest.Document
	// kinds has the converted operators, by CPE's name for them.
	kinds  map[string]v1alpha1.WorkloadKindSpec
	spaces []string
}

// Convert converts Benchmarks, BenchmarkOperators, search spaces and Tuned objects, in any order.
func Convert(documents []manifest.Document) (Result, error) {
	c := converter{kinds: map[string]v1alpha1.WorkloadKindSpec{}}
	var benchmarks []manifest.Document
	for _, document := range documents {
		c.source = document
		var err error
		switch gvk := c.source.GroupVersionKind(); {
		case gvk == groupVersion.WithKind("Benchmark"):
			benchmarks = append(benchmarks, c.source)
		case gvk == groupVersion.WithKind("BenchmarkOperator"):
			err = c.operator()
		case gvk.Group == groupVersion.Group:
			err = fmt.Errorf("only the Benchmark and BenchmarkOperator of %s are known", groupVersion)
		case c.source.APIVersion == tunedconf.APIVersion && gvk.Kind == "Tuned":
			err = c.tunedProfiles()
		case isSearchSpace(c.source):
			err = c.searchSpace()
		default:
			c.Others = append(c.Others, c.source)
		}
		if err != nil {
			return Result{}, fmt.Errorf("%s: %w", c.source, err)
		}
	}
	// Benchmarks come last, because they refer to the operators and search spaces.
	for _, document := range benchmarks {
		c.source = document
		if err := c.benchmark(); err != nil {
			return Result{}, fmt.Errorf("%s: %w", c.source, err)
		}
	}
	return c.Result, nil
}

func (c *converter) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, c.source.String()+": "+fmt.Sprintf(format, args...))
}

// object is an object of any of the kinds, theirs or ours.
type object[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Spec            Spec              `json:"spec"`
	Status          json.RawMessage   `json:"status,omitempty"`
}

func decode[Spec any](c *converter) (object[Spec], error) {
	var decoded object[Spec]
	unknown, err := strictjson.UnmarshalStrict(c.source.JSON, &decoded)
	for _, field := range unknown {
		c.warn("%v is left out", field)
	}
	return decoded, err
}

// emit adds a converted object. Of the metadata it keeps what a person wrote, and drops what the cluster added.
func emit[Spec any](c *converter, kind string, metadata metav1.ObjectMeta, spec Spec) error {
	annotations := maps.Clone(metadata.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	converted := object[Spec]{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind},
		Metadata: metav1.ObjectMeta{
			Name: metadata.Name, Namespace: metadata.Namespace, Labels: metadata.Labels, Annotations: annotations,
		},
		Spec: spec,
	}
	if metadata.Name == "" {
		return fmt.Errorf("the %s would have no name: set metadata.name", kind)
	}
	data, err := json.Marshal(converted)
	if err != nil {
		return err
	}
	document := manifest.Document{TypeMeta: converted.TypeMeta, Name: metadata.Name, File: c.source.File, JSON: data}
	c.Converted = append(c.Converted, document)
	return nil
}
