// Package variant identifies a variant, or a scenario, by its value on each axis.
//
// Trials, saved results and CSV files store a Key as one line of text, such as
// profile=default,cpus="0,1". String and Parse are the only code that knows that syntax.
package variant

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// Part is the value on one axis.
type Part struct {
	// Axis is "profile", "build" or a parameter. It is empty in a free-form name from a user's CSV file.
	Axis string
	// Value is as it is shown to people. The matrix quotes text that has a comma or an equals sign in it.
	Value string
}

func (p Part) String() string {
	if p.Axis == "" {
		return p.Value
	}
	return p.Axis + "=" + p.Value
}

// Key has one Part for each axis, in the order in which they are shown.
type Key []Part

func (k Key) String() string {
	parts := make([]string, len(k))
	for i, part := range k {
		parts[i] = part.String()
	}
	return strings.Join(parts, ",")
}

// field matches the text up to the next comma outside quotes.
var field = regexp.MustCompile(`^(?s:"(?:\\.|[^"\\])*"|[^,])*`)

// Parse is the inverse of String. It accepts any text, and String gives that text back.
func Parse(name string) Key {
	var key Key
	for more := name != ""; more; {
		text := field.FindString(name)
		key = key.appendField(text)
		name, more = strings.CutPrefix(name[len(text):], ",")
	}
	return key
}

// appendField adds a part, unless the field continues a list or a map, as in sizes=[1,2].
func (k Key) appendField(text string) Key {
	axis, value, found := strings.Cut(text, "=")
	namesAxis := found && axis != "" && !strings.Contains(axis, `"`)
	if namesAxis {
		return append(k, Part{Axis: axis, Value: value})
	}
	if last := len(k) - 1; last >= 0 && isUnfinishedJSON(k[last].Value) {
		k[last].Value += "," + text
		return k
	}
	return append(k, Part{Value: text})
}

func isUnfinishedJSON(value string) bool {
	isListOrMap := strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{")
	return isListOrMap && !json.Valid([]byte(value))
}

// Includes reports whether k has all the parts of other.
func (k Key) Includes(other Key) bool {
	return lo.Every(k, other) || lo.Every(k, other.requoted())
}

// requoted puts back the quotes that a shell removes from --baseline cpus="0,1".
func (k Key) requoted() Key {
	var joined Key
	for _, part := range k {
		if last := len(joined) - 1; last >= 0 && part.Axis == "" {
			joined[last].Value += "," + part.Value
		} else {
			joined = append(joined, part)
		}
	}
	for i, part := range joined {
		if !slices.Contains(k, part) {
			joined[i].Value = strconv.Quote(part.Value)
		}
	}
	return joined
}

// Minus returns the parts of k that other lacks.
func (k Key) Minus(other Key) Key {
	return lo.Without(k, other...)
}

// WithoutAxis returns the parts of k on all other axes.
func (k Key) WithoutAxis(axis string) Key {
	return slices.DeleteFunc(slices.Clone(k), func(part Part) bool { return part.Axis == axis })
}
