package searchspace

import (
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestNearest(t *testing.T) {
	numbers := v1alpha1.Knob{Name: "n", Values: []v1alpha1.Text{"10", "1", "100"}}
	times := v1alpha1.Knob{Name: "t", Min: "10ms", Max: "50ms", Step: "10ms", Default: "1s"}
	words := v1alpha1.Knob{Name: "w", Values: []v1alpha1.Text{"on", "5"}}
	for name, c := range map[string]struct {
		knob v1alpha1.Knob
		// An empty want is for a value that has no level.
		value, want v1alpha1.Text
	}{
		"listed":                {numbers, "10", "10"},
		"nearer the lower":      {numbers, "40", "10"},
		"nearer the higher":     {numbers, "60", "100"},
		"the lowest, respelled": {numbers, "1.0", "1"},
		"below all":             {numbers, "0", ""},
		"above all":             {numbers, "101", ""},
		"a word among numbers":  {numbers, "auto", ""},
		"in another unit":       {times, "0.021s", "20ms"},
		"towards the default":   {times, "500ms", ""},
		"a number among words":  {words, "6", ""},
	} {
		t.Run(name, func(t *testing.T) {
			knobs, err := Parse([]v1alpha1.Knob{c.knob})
			if err != nil {
				t.Fatal(err)
			}
			var got v1alpha1.Text
			if level, found := knobs[0].nearest(c.value); found {
				got = knobs[0].Levels[level].Value
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
