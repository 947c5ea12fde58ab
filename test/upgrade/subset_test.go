package upgrade

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// requireSubset fails the test unless all that is in one JSON or YAML document is also in another.
// That allows what a later version may do: add fields to objects, and items to the ends of lists.
func requireSubset(t testing.TB, what, released, current string) {
	t.Helper()
	if lost := lostValues("", decode(t, released), decode(t, current)); len(lost) > 0 {
		t.Errorf("%s:\n%s", what, strings.Join(lost, "\n"))
	}
}

func decode(t testing.TB, document string) (value any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(document), &value); err != nil || value == nil {
		t.Fatalf("decoding %.200q: %v", document, err)
	}
	return value
}

func lostValues(path string, released, current any) (lost []string) {
	switch released := released.(type) {
	case map[string]any:
		if fields, ok := current.(map[string]any); ok {
			for key, value := range released {
				lost = append(lost, lostValues(path+"."+key, value, fields[key])...)
			}
			return lost
		}
	case []any:
		if items, ok := current.([]any); ok && len(items) >= len(released) {
			for i, value := range released {
				lost = append(lost, lostValues(fmt.Sprintf("%s[%d]", path, i), value, items[i])...)
			}
			return lost
		}
	case float64:
		// The last digits depend on the processor.
		if number, ok := current.(float64); ok && math.Abs(number-released) <= 1e-9*math.Abs(released) {
			return nil
		}
	default:
		if released == current {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.100s, and is now %.100s", path, fmt.Sprint(released), fmt.Sprint(current))}
}

func TestLostValues(t *testing.T) {
	released := decode(t, "{name: a, runs: [{value: 1.5}]}")
	for current, wantLost := range map[string]int{
		"{name: a, runs: [{value: 1.5, unit: s}, {}], more: 1}": 0,
		"{name: b, runs: [{value: 1.5001}]}":                    2,
		"{runs: [{}]}":                                          2,
		"{name: a, runs: []}":                                   1,
	} {
		if lost := lostValues("", released, decode(t, current)); len(lost) != wantLost {
			t.Errorf("%s lost %q, want %d values", current, lost, wantLost)
		}
	}
}
