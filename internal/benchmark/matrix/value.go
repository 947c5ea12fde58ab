package matrix

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime"
)

const maxShownRunes = 160

// Value is one value of an axis.
type Value struct {
	// Data is what templates see: a string, a bool, an int64, a float64, or a list or map of these.
	Data any
	// JSON is the same for equal values.
	JSON string
	// shown is the value in a variant's name. No other value of its axis has the same.
	shown string
}

// ParseValue reads a value from JSON.
func ParseValue(raw []byte) (*Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var data any
	if err := decoder.Decode(&data); err != nil || data == nil {
		return nil, errors.New(`a value is missing: write "" for an empty one`)
	}
	return newValue(plainNumbers(data)), nil
}

// Typed returns a knob's value as a template reads it: 8 is a number, and 1.10 stays text.
func Typed(text string) any {
	if value, err := ParseValue([]byte(text)); err == nil && value.Text() == text {
		return value.Data
	}
	return text
}

func newValue(data any) *Value {
	// The data was decoded from JSON, so encoding it cannot fail.
	text, _ := json.Marshal(data)
	return &Value{Data: data, JSON: string(text), shown: shorten(show(data))}
}

// plainNumbers makes whole numbers integers, so that 1e6 is never printed that way.
func plainNumbers(data any) any {
	switch data := data.(type) {
	case json.Number:
		if integer, err := data.Int64(); err == nil {
			return integer
		}
		if number, err := data.Float64(); err == nil && strings.ContainsAny(data.String(), ".eE") {
			return wholeIfPossible(number)
		}
	case []any:
		for i, item := range data {
			data[i] = plainNumbers(item)
		}
	case map[string]any:
		for key, item := range data {
			data[key] = plainNumbers(item)
		}
	}
	return data
}

func wholeIfPossible(number float64) any {
	if number == math.Trunc(number) && math.Abs(number) < 1<<62 {
		return int64(number)
	}
	return number
}

// Text is a scalar as a person would write it. For a map that has a name field, it is that name.
func (v *Value) Text() string {
	if text, ok := v.Data.(string); ok {
		return text
	}
	return v.shown
}

// needsQuotes reports whether a character could be taken for part of the syntax of a variant's name.
func needsQuotes(r rune) bool { return strings.ContainsRune(`,="{[ `, r) || !unicode.IsPrint(r) }

// show writes a value as it appears in a variant's name.
func show(data any) string {
	var parts []string
	switch data := data.(type) {
	case string:
		if data == "" || strings.ContainsFunc(data, needsQuotes) {
			return strconv.Quote(data)
		}
		return data
	case float64:
		return strconv.FormatFloat(data, 'f', -1, 64)
	case []any:
		for _, item := range data {
			parts = append(parts, show(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case map[string]any:
		if name, ok := data["name"].(string); ok {
			return show(name)
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			parts = append(parts, show(key)+":"+show(data[key]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(data)
}

func shorten(text string) string {
	runes := []rune(text)
	if len(runes) <= maxShownRunes {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s…%x", strconv.Quote(string(runes[:maxShownRunes/2])), sum[:8])
}

// covers reports whether a pattern from an exclude entry matches: it is equal, or is some of a map's fields.
func covers(pattern, value *Value) bool {
	wanted, isMap := pattern.Data.(map[string]any)
	fields, _ := value.Data.(map[string]any)
	if !isMap || fields == nil {
		return pattern.Text() == value.Text()
	}
	for key, item := range wanted {
		if field, ok := fields[key]; !ok || show(field) != show(item) {
			return false
		}
	}
	return true
}

// Copy returns Data for a template, whose functions may change a map.
func (v *Value) Copy() any { return runtime.DeepCopyJSONValue(v.Data) }
