package workload

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// split returns the steps of a path such as spec.jobs.*.template.
func split(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

// match is a map that a path leads to.
type match struct {
	fields map[string]any
	// stars are the keys and indexes that the path's stars matched.
	stars []string
}

// find returns each map at a path in decoded JSON. A * matches each item of a list, and each value of a map.
func find(value any, path []string) []match {
	fields, isMap := value.(map[string]any)
	if len(path) == 0 {
		if !isMap {
			return nil
		}
		return []match{{fields: fields}}
	}
	if path[0] != "*" {
		return find(fields[path[0]], path[1:])
	}
	var matches []match
	descend := func(key string, child any) {
		for _, m := range find(child, path[1:]) {
			m.stars = slices.Insert(m.stars, 0, key)
			matches = append(matches, m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		descend(key, fields[key])
	}
	items, _ := value.([]any)
	for i, item := range items {
		descend(strconv.Itoa(i), item)
	}
	return matches
}
