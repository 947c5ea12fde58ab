package main

import (
	"encoding/json"
	"os"

	"sigs.k8s.io/yaml"
)

// chartValuesOf lists each value in a chart's values.yaml, with its default as JSON, which also shows its type.
func chartValuesOf(file string) (items, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var values map[string]json.RawMessage
	if err := yaml.Unmarshal(text, &values); err != nil {
		return nil, err
	}
	found := items{}
	addChartValues(found, "chart value ", values)
	return found, nil
}

func addChartValues(found items, prefix string, values map[string]json.RawMessage) {
	for key, value := range values {
		var children map[string]json.RawMessage
		hasChildren := json.Unmarshal(value, &children) == nil && len(children) > 0
		if hasChildren {
			found[prefix+key] = "a map with keys"
			addChartValues(found, prefix+key+".", children)
		} else {
			found[prefix+key] = string(value)
		}
	}
}
