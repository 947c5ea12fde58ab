package matrix

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"k8s.io/utils/ptr"
)

// axis is a parameter, the profiles or the builds.
type axis struct {
	name   string
	values []*Value
	// listed counts the first values, which the matrix lists. The rest come from
	// include entries, and are not crossed with the other axes.
	listed int
	byJSON map[string]*Value
}

func newAxis(name string, values []*Value) (*axis, error) {
	a := &axis{name: name, listed: len(values), byJSON: map[string]*Value{}}
	for _, value := range values {
		if a.intern(value) != value {
			return nil, fmt.Errorf("%s lists %s twice", name, value.JSON)
		}
	}
	return a, nil
}

// intern returns the axis's own copy of a value, and adds it if it is new.
func (a *axis) intern(value *Value) *Value {
	if a.byJSON[value.JSON] == nil {
		a.byJSON[value.JSON] = value
		a.values = append(a.values, value)
	}
	return a.byJSON[value.JSON]
}

// disambiguate spells out the values that would look alike in a name, such as 1 and "1".
func (a *axis) disambiguate() {
	seen := map[string]bool{}
	for _, value := range a.values {
		for seen[value.shown] {
			if spelled := shorten(value.JSON); !seen[spelled] {
				value.shown = spelled
			} else {
				value.shown += "'"
			}
		}
		seen[value.shown] = true
	}
}

// parseValues reads a list, a range, or a lone scalar.
func parseValues(raw []byte) ([]*Value, error) {
	items := []json.RawMessage{raw}
	raw = bytes.TrimSpace(raw)
	switch {
	case bytes.HasPrefix(raw, []byte("{")):
		return parseRange(raw)
	case bytes.HasPrefix(raw, []byte("[")):
		items = nil
		if err := json.Unmarshal(raw, &items); err != nil {
			return nil, err
		}
	}
	if len(items) == 0 {
		return nil, errors.New("the list has no values")
	}
	values := make([]*Value, len(items))
	for i, item := range items {
		var err error
		if values[i], err = ParseValue(item); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// numberRange goes from From to To, by adding Step or by multiplying by Factor. The default is a step of 1.
type numberRange struct{ From, To, Step, Factor *float64 }

func (r numberRange) wellFormed() bool {
	return r.From != nil && r.To != nil && (r.Step == nil || r.Factor == nil)
}

// steps is how often the step or the factor fits between the ends. It need not be whole.
func (r numberRange) steps() float64 {
	if r.Factor != nil {
		return math.Log(*r.To / *r.From) / math.Log(*r.Factor)
	}
	return (*r.To - *r.From) / ptr.Deref(r.Step, 1)
}

func (r numberRange) reachesEnd() bool {
	return r.steps() >= 0 && !math.IsInf(r.steps(), 0) && ptr.Deref(r.Factor, 1) > 0
}

func (r numberRange) at(step float64) float64 {
	if r.Factor != nil {
		return *r.From * math.Pow(*r.Factor, step)
	}
	return *r.From + step*ptr.Deref(r.Step, 1)
}

func parseRange(raw []byte) ([]*Value, error) {
	var r numberRange
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil || !r.wellFormed() {
		return nil, fmt.Errorf("%s is neither a list nor a range: {from, to, step} or {from, to, factor}", raw)
	}
	if !r.reachesEnd() {
		return nil, fmt.Errorf("the range never gets from %v to %v", *r.From, *r.To)
	}
	steps := r.steps()
	if steps >= MaxVariants {
		return nil, errTooMany(steps + 1)
	}
	var values []*Value
	for i := 0.0; i <= steps+1e-9; i++ {
		number := r.at(i)
		if number != math.Trunc(number) {
			// Rounding makes 0.1 + 0.2 come out as 0.3.
			number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 12, 64), 64)
		}
		values = append(values, newValue(wholeIfPossible(number)))
	}
	return values, nil
}
