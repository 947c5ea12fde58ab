package template

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// JSON does not tell 1 from 1.0, so one axis can have integers and floats.
// Here templates get one kind of number, which never prints with an exponent unless the format asks for one.
type (
	integer  int64
	fraction float64
)

// printers are the functions that convert their arguments to text.
var printers = []string{
	"print", "printf", "println", "html", "js", "urlquery", "toString", "toStrings",
	"cat", "join", "sortAlpha", "quote", "squote", "toYaml",
}

// plainNumbers returns a copy of the data in which each number is an integer or a fraction.
func plainNumbers(data any) any {
	switch data := data.(type) {
	case int:
		return integer(data)
	case int64:
		return integer(data)
	case float64:
		return fraction(data)
	case []any:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = plainNumbers(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(data))
		for key, item := range data {
			fields[key] = plainNumbers(item)
		}
		return fields
	}
	return data
}

func (n integer) Format(f fmt.State, verb rune) {
	switch verb {
	case 'e', 'E', 'f', 'F', 'g', 'G':
		fmt.Fprintf(f, fmt.FormatString(f, verb), float64(n))
	case 's':
		fmt.Fprintf(f, fmt.FormatString(f, 'd'), int64(n))
	default:
		fmt.Fprintf(f, fmt.FormatString(f, verb), int64(n))
	}
}

func (n fraction) String() string { return strconv.FormatFloat(float64(n), 'f', -1, 64) }

func (n fraction) Format(f fmt.State, verb rune) {
	_, rounds := f.Precision()
	isWhole := float64(n) == math.Trunc(float64(n)) && math.Abs(float64(n)) < 1<<62
	switch {
	case verb == 'd' && isWhole:
		integer(n).Format(f, verb)
	case (verb == 'v' || verb == 's') && !rounds:
		fmt.Fprintf(f, fmt.FormatString(f, 's'), n.String())
	default:
		fmt.Fprintf(f, fmt.FormatString(f, verb), float64(n))
	}
}

func (n fraction) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: n.String()}, nil
}

// printf fails where fmt would print a complaint such as %!d(string=a).
func printf(format string, args ...any) (string, error) {
	text := fmt.Sprintf(format, args...)
	if !strings.Contains(text, "%!") {
		return text, nil
	}
	// The user's own text may have those characters, so look again without it.
	blanked := make([]any, len(args))
	for i, arg := range args {
		blanked[i] = arg
		if reflect.ValueOf(arg).Kind() == reflect.String {
			blanked[i] = ""
		}
	}
	if strings.Contains(fmt.Sprintf(strings.ReplaceAll(format, "%%", ""), blanked...), "%!") {
		return "", fmt.Errorf("the format does not fit its arguments: %.200s", text)
	}
	return text, nil
}

// ordered makes lt, le, gt or ge, which is true for the given results of a comparison.
func ordered(holds func(order int) bool) func(a, b any) (bool, error) {
	return func(a, b any) (bool, error) {
		x, y := reflect.ValueOf(a), reflect.ValueOf(b)
		switch {
		case x.Kind() == reflect.String && y.Kind() == reflect.String:
			return holds(cmp.Compare(x.String(), y.String())), nil
		case x.CanInt() && y.CanInt():
			return holds(cmp.Compare(x.Int(), y.Int())), nil
		case (x.CanInt() || x.CanFloat()) && (y.CanInt() || y.CanFloat()):
			float := reflect.TypeFor[float64]()
			return holds(cmp.Compare(x.Convert(float).Float(), y.Convert(float).Float())), nil
		}
		return false, errors.New("only two numbers or two strings can be compared")
	}
}
