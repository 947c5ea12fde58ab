package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"
)

type (
	crd    = apiextensionsv1.CustomResourceDefinition
	schema = apiextensionsv1.JSONSchemaProps
)

// changedCRDs describes each change that would refuse or alter an object which the released CRDs accept.
// It leaves out CEL rules, because it cannot tell whether a new rule concerns only new fields.
func changedCRDs(releasedDir, currentDir string) ([]string, error) {
	released, err := readCRDs(releasedDir)
	if err != nil {
		return nil, err
	}
	current, err := readCRDs(currentDir)
	if err != nil {
		return nil, err
	}
	var diff crdDiff
	for _, kind := range slices.Sorted(maps.Keys(released)) {
		diff.compareKind(kind, released[kind], current[kind])
	}
	return diff.changes, nil
}

// readCRDs returns the CRDs in a directory, by kind.
func readCRDs(dir string) (map[string]*crd, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	byKind := map[string]*crd{}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		definition := &crd{}
		if err := yaml.Unmarshal(text, definition); err != nil {
			return nil, fmt.Errorf("reading %s: %w", file.Name(), err)
		}
		byKind[definition.Spec.Names.Kind] = definition
	}
	return byKind, nil
}

// crdDiff collects breaking changes.
type crdDiff struct{ changes []string }

func (d *crdDiff) reportIf(broken bool, path, format string, args ...any) {
	if broken {
		d.changes = append(d.changes, "CRD "+path+" "+fmt.Sprintf(format, args...))
	}
}

func (d *crdDiff) compareKind(kind string, was, now *crd) {
	d.reportIf(now == nil, kind, "is gone")
	if now == nil {
		return
	}
	d.reportIf(now.Name != was.Name, kind, "was named %s, and is now %s", was.Name, now.Name)
	d.reportIf(now.Spec.Scope != was.Spec.Scope, kind, "is no longer %s", was.Spec.Scope)
	for _, name := range was.Spec.Names.ShortNames {
		d.reportIf(!slices.Contains(now.Spec.Names.ShortNames, name), kind, "has lost the short name %s", name)
	}
	served := map[string]*schema{}
	for _, version := range now.Spec.Versions {
		if version.Served {
			served[version.Name] = version.Schema.OpenAPIV3Schema
		}
	}
	for _, version := range was.Spec.Versions {
		d.compareField(version.Name+" "+kind, version.Schema.OpenAPIV3Schema, served[version.Name])
	}
}

func (d *crdDiff) compareField(path string, was, now *schema) {
	d.reportIf(now == nil, path, "is gone")
	if now == nil {
		return
	}
	if typeOf(now) != typeOf(was) && !isWidened(was, now) {
		d.reportIf(true, path, "had the type %q, and now has %q", typeOf(was), typeOf(now))
		return
	}
	d.reportIf(!reflect.DeepEqual(now.Default, was.Default), path, "has another default")
	d.compareConstraints(path, was, now)

	for _, name := range now.Required {
		d.reportIf(!slices.Contains(was.Required, name), path+"."+name, "is newly required")
	}
	for _, name := range slices.Sorted(maps.Keys(was.Properties)) {
		d.compareField(path+"."+name, property(was, name), property(now, name))
	}
	if element := elementOf(was); element != nil {
		d.compareField(path+"[*]", element, elementOf(now))
	}
}

func (d *crdDiff) compareConstraints(path string, was, now *schema) {
	if len(now.Enum) > 0 {
		d.reportIf(len(was.Enum) == 0, path, "is newly limited to an enum")
		for _, value := range was.Enum {
			kept := slices.ContainsFunc(now.Enum, func(v apiextensionsv1.JSON) bool { return slices.Equal(v.Raw, value.Raw) })
			d.reportIf(!kept, path, "no longer accepts %s", value.Raw)
		}
	}
	d.reportIf(now.Pattern != "" && now.Pattern != was.Pattern, path, "has another pattern")
	d.reportIf(raised(was.Minimum, now.Minimum), path, "has a higher minimum")
	d.reportIf(now.ExclusiveMinimum && !was.ExclusiveMinimum, path, "excludes its minimum")
	d.reportIf(raised(was.MinLength, now.MinLength), path, "has a higher minLength")
	d.reportIf(raised(was.MinItems, now.MinItems), path, "has a higher minItems")
	d.reportIf(raised(was.MinProperties, now.MinProperties), path, "has a higher minProperties")
	d.reportIf(lowered(was.Maximum, now.Maximum), path, "has a lower maximum")
	d.reportIf(now.ExclusiveMaximum && !was.ExclusiveMaximum, path, "excludes its maximum")
	d.reportIf(lowered(was.MaxLength, now.MaxLength), path, "has a lower maxLength")
	d.reportIf(lowered(was.MaxItems, now.MaxItems), path, "has a lower maxItems")
	d.reportIf(lowered(was.MaxProperties, now.MaxProperties), path, "has a lower maxProperties")
}

// isWidened reports whether a field that took a number now takes anything.
func isWidened(was, now *schema) bool {
	return was.Type == "number" && now.Type == "" && ptr.Deref(now.XPreserveUnknownFields, false)
}

// raised reports whether a lower bound is new or higher.
func raised[T int64 | float64](was, now *T) bool { return now != nil && (was == nil || *now > *was) }

// lowered reports whether an upper bound is new or lower.
func lowered[T int64 | float64](was, now *T) bool { return now != nil && (was == nil || *now < *was) }

// typeOf describes all that decides how the API server decodes, prunes and merges a field.
func typeOf(field *schema) string {
	description := field.Type
	if field.Format != "" {
		description += " " + field.Format
	}
	if listType := ptr.Deref(field.XListType, "atomic"); listType != "atomic" {
		description += fmt.Sprint(" as ", listType, field.XListMapKeys)
	}
	if field.XIntOrString {
		description += "integer or string"
	}
	if ptr.Deref(field.XPreserveUnknownFields, false) {
		description += " with any content"
	}
	return description
}

func property(object *schema, name string) *schema {
	field, exists := object.Properties[name]
	if !exists {
		return nil
	}
	return &field
}

// elementOf returns the schema of a list's items or a map's values, and nil for other fields.
func elementOf(field *schema) *schema {
	switch {
	case field.Items != nil:
		return field.Items.Schema
	case field.AdditionalProperties != nil:
		return field.AdditionalProperties.Schema
	}
	return nil
}
