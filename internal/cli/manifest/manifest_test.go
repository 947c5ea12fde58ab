package manifest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(text string) string {
	documents, warnings, err := Read(strings.NewReader(text), "f")
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, document := range documents {
		names = append(names, document.Name)
	}
	return strings.Join(append(names, warnings...), " ")
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	object := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}}`, name)
	}
	const plain = "---\n# first\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: b}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"documents":    plain,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16":       wide,
		"JSON":         "\t" + object("a") + object("b"),
		"a List":       "apiVersion: v1\nkind: List\nitems: [" + object("a") + ", " + object("b") + "]",
		"anchors":      "apiVersion: v1\nkind: List\nitems:\n- &a " + object("a") + "\n- {<<: *a, metadata: {name: b}}",
	} {
		if got := read(text); got != "a b" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestSurprisesAndErrors(t *testing.T) {
	const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	for text, want := range map[string]string{
		head + "matrix: {v: [1.10]}":                              "a f:4: YAML reads 1.10 as 1.1: quote it to keep it as written",
		head + "matrix: {v: [010]}":                               "a f:4: YAML reads 010 as 8: quote it to keep it as written",
		head + "matrix:\n  n: [1]":                                "a f:5: YAML reads n as false: quote it to keep it as written",
		head + `matrix: {v: ["no", 1000000, 0.5, true, abc, 1K]}`: "a",
		head + "---\n" + head + "a: 1\na: 2":                      `f: line 9: "a" is set twice`,
		head + "---\n" + head + "a: b: c":                         "f: yaml: line 8: mapping values are not allowed in this context",
		head + "when: !has(knobs.a)":                              "f: line 4: YAML drops the ! at the start of an expression: put it in single quotes",
		head + "constraints:\n- ! (knobs.a == 1)":                 "f: line 5: YAML drops the ! at the start of an expression: put it in single quotes",
		head + "when: '!has(knobs.a)'":                            "a",
		"metadata: {name: a}":                                     "f: a document lacks apiVersion or kind",
		"just text":                                               "f: a document is not a Kubernetes object",
	} {
		if got := read(text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAliasesCountAgainstTheLimit(t *testing.T) {
	const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	aliased := func(aliases int) string {
		return head + "long: &s " + strings.Repeat("x", 200_000) + "\nlist: [" + strings.Repeat("*s, ", aliases) + "]\n"
	}
	nested := head + "l0: &l0 [x]\n"
	for i := range 100 {
		nested += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	refused := "f: " + errTooManyAliases.Error()
	for name, c := range map[string]struct{ text, want string }{
		"a few":               {text: aliased(5), want: "a"},
		"many":                {text: aliased(5000), want: refused},
		"nested":              {text: nested, want: refused},
		"over two documents":  {text: aliased(10) + "---\n" + aliased(160), want: refused},
		"inside their anchor": {text: head + "a: &a [*a]", want: "f: yaml: anchor 'a' value contains itself"},
	} {
		if got := read(c.text); got != c.want {
			t.Errorf("%s: got %.200s", name, got)
		}
	}
}
