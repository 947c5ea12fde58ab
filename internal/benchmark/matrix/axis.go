package matrix

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
)

// axis is a parameter, the profiles or the builds.
type axis struct {
	name string
	// values from listed on come from include entries, and are not crossed with the other axes.
	values []*Value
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

// tellApart spells out the values that would look alike in a name, such as 1 and "1".
func (a *axis) tellApart() {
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
	switch raw = bytes.TrimSpace(raw); {
	case bytes.HasPrefix(raw, []byte("{")):
		return parseRange(raw)
	case bytes.HasPrefix(raw, []byte("[")):
		items = nil
		if err := json.Unmarshal(raw, &items); err != nil {
			return nil, err
		}
	}
	if len(items) == 0 {
		return nil, errors.New("it has no values")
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

func parseRange(raw []byte) ([]*Value, error) {
	var r struct{ From, To, Step, Factor *float64 }
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil || r.From == nil || r.To == nil || (r.Step != nil && r.Factor != nil) {
		return nil, fmt.Errorf("%s is neither a list nor a range: {from, to, step} or {from, to, factor}", raw)
	}
	from, step := *r.From, 1.0
	if r.Step != nil {
		step = *r.Step
	}
	steps, at := (*r.To-from)/step, func(i float64) float64 { return from + i*step }
	if r.Factor != nil {
		steps, at = math.Log(*r.To/from)/math.Log(*r.Factor), func(i float64) float64 { return from * math.Pow(*r.Factor, i) }
	}
	if !(steps >= 0) || math.IsInf(steps, 0) || (r.Factor != nil && *r.Factor <= 0) {
		return nil, fmt.Errorf("the range never gets from %v to %v", from, *r.To)
	}
	if steps >= MaxVariants {
		return nil, errTooMany(steps + 1)
	}
	var values []*Value
	for i := 0.0; i <= steps+1e-9; i++ {
		number := at(i)
		if number != math.Trunc(number) {
			// Rounding makes 0.1 + 0.2 come out as 0.3.
			number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 12, 64), 64)
		}
		values = append(values, newValue(wholeIfPossible(number)))
	}
	return values, nil
}
