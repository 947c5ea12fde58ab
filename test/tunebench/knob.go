package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Knob is one entry of a SearchSpace manifest. Numbers stay raw so that they
// reach the tuner as written: integers bare, fractions quoted.
type Knob struct {
	Name    string          `json:"name"`
	Min     json.RawMessage `json:"min,omitempty"`
	Max     json.RawMessage `json:"max,omitempty"`
	Step    json.RawMessage `json:"step,omitempty"`
	Scale   string          `json:"scale,omitempty"`
	Values  []string        `json:"values,omitempty"`
	Default json.RawMessage `json:"default"`

	min, step float64
	size      int // number of grid points
	def       int // grid index of the default
}

func unquote(raw json.RawMessage) string { return strings.Trim(string(raw), `"`) }

func (k *Knob) categorical() bool { return len(k.Values) > 0 }

// prepare checks the knob and derives its grid.
func (k *Knob) prepare() (err error) {
	if k.categorical() {
		k.size = len(k.Values)
	} else if err := k.prepareRange(); err != nil {
		return err
	}
	k.def, err = k.index(unquote(k.Default))
	return err
}

func (k *Knob) prepareRange() error {
	low, errMin := strconv.ParseFloat(unquote(k.Min), 64)
	high, errMax := strconv.ParseFloat(unquote(k.Max), 64)
	step, errStep := strconv.ParseFloat(cmp.Or(unquote(k.Step), "1"), 64)
	inOrder := low < high && step > 0
	if errors.Join(errMin, errMax, errStep) != nil || !inOrder {
		return fmt.Errorf("%s: needs values, or numbers with min < max and step > 0", k.Name)
	}
	if k.Scale != "" && (k.Scale != "Log" || low <= 0) {
		return fmt.Errorf("%s: the only scale is Log, and it needs min > 0", k.Name)
	}
	k.min = low
	k.step = step
	k.size = int((high-low)/step+1e-9) + 1
	return nil
}

// index returns the grid position of a value, or an error if it has none.
func (k *Knob) index(value string) (int, error) {
	if i := slices.Index(k.Values, value); i >= 0 {
		return i, nil
	}
	number, err := strconv.ParseFloat(value, 64)
	position := (number - k.min) / k.step
	i := math.Round(position)
	onGrid := math.Abs(position-i) < 1e-6 && i >= 0 && i < float64(k.size)
	if k.categorical() || err != nil || !onGrid {
		return 0, fmt.Errorf("%s: %q is not on the grid", k.Name, value)
	}
	return int(i), nil
}

// number returns the value of a numeric knob at grid position i.
func (k *Knob) number(i int) float64 { return k.min + float64(i)*k.step }

// text returns the value at grid position i as a tuner would write it.
func (k *Knob) text(i int) string {
	if k.categorical() {
		return k.Values[i]
	}
	return strconv.FormatFloat(k.number(i), 'g', 12, 64)
}
