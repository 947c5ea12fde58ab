package searchspace

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestLevels(t *testing.T) {
	for want, spec := range map[string]v1alpha1.Knob{
		"0.1 0.2 [0.3]":               {Min: "0.1", Max: "0.35", Step: "0.1", Default: "0.30"},
		"[] -1 0 1":                   {Min: "-1", Max: "1"},
		"[0] 1000000 2000000":         {Min: "1e6", Max: "2e+06", Step: "1e6", Default: "0"},
		"0 [5] 10":                    {Min: "0", Max: "10", Step: "10", Default: "5"},
		"on [off]":                    {Values: []v1alpha1.Text{"on", "off"}, Default: "off"},
		"[] 1 18446744073709551615":   {Min: "1", Max: "18446744073709551615", Step: "18446744073709551614"},
		"min must be below max":       {Min: "2", Max: "1"},
		"step must be above 0":        {Min: "1", Max: "2", Step: "0"},
		"needs min above 0":           {Min: "0", Max: "2", Scale: v1alpha1.ScaleLog},
		"is not a decimal number":     {Min: "0", Max: "1e999999999"},
		"needs values, or min and ma": {Min: "0"},
		"listed twice":                {Values: []v1alpha1.Text{"a", "a"}},
	} {
		spec.Name = "k"
		knobs, err := Parse([]v1alpha1.Knob{spec})
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.ReplaceAll(describeLevels(knobs[0]), ",", "")
		}
		if got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestADecimalPointAsksForFractions(t *testing.T) {
	for _, spec := range []v1alpha1.Knob{
		{Name: "k", Min: "0.0", Max: "1.0"},
		{Name: "k", Min: "0", Max: "1", Default: "0.1"},
	} {
		if knobs, err := Parse([]v1alpha1.Knob{spec}); err != nil || len(knobs[0].Levels) < 100 {
			t.Errorf("%+v gave %v, %v", spec, knobs, err)
		}
	}
}

func TestEveryLevelIsAllowedAndOnTheGrid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.IntRange(1, 1e6).Draw(t, "min")
		width := rapid.IntRange(1, 1e9).Draw(t, "width")
		step := rapid.IntRange(1, 1e4).Draw(t, "step")
		unit := rapid.SampledFrom([]float64{1, 100}).Draw(t, "unit")
		text := func(n int) v1alpha1.Text { return v1alpha1.Text(fmt.Sprint(float64(n) / unit)) }
		spec := v1alpha1.Knob{
			Name: "k", Min: text(low), Max: text(low + width), Step: text(step), Default: text(low),
			Scale: rapid.SampledFrom([]v1alpha1.Scale{"", v1alpha1.ScaleLog}).Draw(t, "scale"),
		}
		knobs, err := Parse([]v1alpha1.Knob{spec})
		if err != nil {
			t.Fatal(err)
		}
		for _, level := range knobs[0].Levels {
			n, _ := strconv.ParseFloat(string(level.Value), 64)
			onGrid := (int(math.Round(n*unit))-low)%step == 0
			if !Allows(spec, level.Value) || !onGrid || level.Position < 0 || level.Position > 1 {
				t.Fatalf("%+v", level)
			}
		}
	})
}
