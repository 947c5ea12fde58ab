package template

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"
)

// unrepeatable are the functions that sprig calls hermetic, and yet are random, read the clock, or take seconds.
var unrepeatable = []string{
	"ago", "randInt", "shuffle", "bcrypt", "htpasswd", "derivePassword", "encryptAES", "buildCustomCert",
	"durationRound", "toDate", "mustToDate", "genPrivateKey", "genCA", "genCAWithKey",
	"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

func (t *Template) functions() template.FuncMap {
	functions := sprig.HermeticTxtFuncMap()
	for _, name := range unrepeatable {
		delete(functions, name)
	}
	maps.Copy(functions, template.FuncMap{
		"toYaml": toYAML,
		"keys":   sortedKeys,
		"values": sortedValues,
		"eq":     equal,
		"ne":     func(a, b any) bool { return !equal(a, b) },
		"lt":     ordered(func(order int) bool { return order < 0 }),
		"le":     ordered(func(order int) bool { return order <= 0 }),
		"gt":     ordered(func(order int) bool { return order > 0 }),
		"ge":     ordered(func(order int) bool { return order >= 0 }),
		// The built-in functions that can make a longer string need the guard too.
		"print": fmt.Sprint, "printf": printf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		valueFunction:  t.value,
		quotedFunction: t.quoted,
	})
	for name, function := range functions {
		functions[name] = t.guard(name, function)
	}
	functions[stepFunction] = t.state.step
	return functions
}

// value returns the placeholder for what an action prints.
func (t *Template) value(data any) (string, error) {
	text, err := textOf(data)
	return t.placeholder(printed{data: data, text: text}), err
}

// quoted is value for an action that ends in quote or squote.
func (t *Template) quoted(function string, data any) (string, error) {
	text, err := textOf(data)
	quoted := strconv.Quote(text)
	if function == "squote" {
		quoted = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return t.placeholder(printed{data: text, text: quoted}), err
}

func (t *Template) placeholder(value printed) string {
	t.state.values = append(t.state.values, value)
	return t.marker + strconv.Itoa(len(t.state.values)-1) + "_"
}

func textOf(data any) (string, error) {
	switch value := reflect.ValueOf(data); value.Kind() {
	case reflect.Invalid:
		return "", errors.New("there is no such value")
	case reflect.Float64:
		return fraction(value.Float()).String(), nil
	case reflect.Map, reflect.Slice:
		return "", errors.New("a list or a map cannot be printed as text: pick one of its parts, or use toYaml")
	}
	return fmt.Sprint(data), nil
}

func toYAML(data any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(data), encoder.Close())
	return strings.TrimSuffix(text.String(), "\n"), err
}

// equal compares scalars by their text, so that it does not matter whether a matrix says 4 or "4".
func equal(a any, others ...any) bool {
	text, err := textOf(a)
	return slices.ContainsFunc(others, func(b any) bool {
		if other, otherErr := textOf(b); err == nil && otherErr == nil {
			return text == other
		}
		return reflect.DeepEqual(a, b)
	})
}

func sortedKeys(dicts ...map[string]any) []string {
	var keys []string
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	var values []any
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
