package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// items maps the name of a command, flag, chart value or metric to a description
// of what must not change about it. As text, each is one line: "NAME: DESCRIPTION".
type items map[string]string

func itemsOf(source string) (items, error) {
	all, err := commandsOf(source)
	if err != nil {
		return nil, fmt.Errorf("listing the commands: %w", err)
	}
	values, err := chartValuesOf(filepath.Join(source, "deploy", "chart", "values.yaml"))
	if err != nil {
		return nil, fmt.Errorf("listing the chart's values: %w", err)
	}
	metrics, err := metricsOf(source)
	if err != nil {
		return nil, fmt.Errorf("listing the metrics: %w", err)
	}
	maps.Copy(all, values)
	maps.Copy(all, metrics)
	return all, nil
}

func parseItems(text string) items {
	parsed := items{}
	for line := range strings.Lines(text) {
		name, description, _ := strings.Cut(strings.TrimSpace(line), ": ")
		parsed[name] = description
	}
	return parsed
}

func (all items) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&text, "%s: %s\n", name, all[name])
	}
	return text.String()
}

// change is an item's description in a release, and now.
type change struct{ name, released, current string }

// announced are the changed defaults that break no program, and that the upgrade steps in docs/install.md name.
var announced = []change{
	{name: "chart value planner.resources.requests.memory", released: `"128Mi"`, current: `"256Mi"`},
}

// changedItems describes each released item that is gone or has changed unannounced.
func changedItems(released, current items) []string {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(released)) {
		now, exists := current[name]
		switch {
		case !exists:
			changes = append(changes, name+" is gone")
		case slices.Contains(announced, change{name: name, released: released[name], current: now}):
			continue
		case now != released[name]:
			changes = append(changes, fmt.Sprintf("%s was %s, and is now %s", name, released[name], now))
		}
	}
	return changes
}
