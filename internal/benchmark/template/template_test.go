package template

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var container = Shape{Type: reflect.TypeFor[corev1.Container]()}

// rendered is the object as JSON, or the error.
func rendered(text string, shape Shape, value any) string {
	template, err := Compile(text, shape)
	if err != nil {
		return err.Error()
	}
	object, err := template.Render(map[string]any{"v": value})
	if err != nil {
		return err.Error()
	}
	data, _ := json.Marshal(object)
	return string(data)
}

func TestAValueReachesThePodUnchanged(t *testing.T) {
	for _, value := range []string{
		"1.10", "010", "no", "a: b", "", " ", "null", "x\ncommand: [rm]", `"'`, "*a", "# é", "{{ .v }}", "]",
	} {
		for text, want := range map[string]string{
			"name: {{ .v }}":                    value,
			`name: "{{ .v }}"`:                  value,
			"{name: {{ .v | quote }} }":         value,
			"name: -{{ .v }}-":                  "-" + value + "-",
			"name: |-\n{{ .v | indent 2 }}":     value,
			"name: {{ toYaml .v | nindent 2 }}": value,
		} {
			wanted, _ := json.Marshal(map[string]string{"name": want})
			if got := rendered(text, container, value); got != string(wanted) {
				t.Errorf("%q with %q: got %s", text, value, got)
			}
		}
	}
}

func TestValuesTakeTheTypeOfTheirField(t *testing.T) {
	embedded := Shape{Parts: []Part{{Path: []string{"*", "c"}, Type: container.Type}}}
	for _, c := range []struct {
		text  string
		shape Shape
		value any
		want  string
	}{
		{
			text: "args: [{{ .v }}, 1.10, no]", shape: container, value: int64(1000000),
			want: `{"args":["1000000","1.10","no"]}`,
		},
		{text: "name: {{ mulf .v 1000 }}", shape: container, value: int64(1000000), want: `{"name":"1000000000"}`},
		{
			text: `ports: [{containerPort: "{{ .v }}"}]`, shape: container, value: "80",
			want: `{"ports":[{"containerPort":80}]}`,
		},
		{text: "tty: {{ .v }}", shape: container, value: "true", want: `{"tty":true}`},
		{
			text: "resources: {limits: {cpu: {{ .v }} }}", shape: container, value: 0.5,
			want: `{"resources":{"limits":{"cpu":"0.5"}}}`,
		},
		{
			text: "args: {{ toYaml .v | nindent 2 }}", shape: container, value: []any{int64(1), "no"},
			want: `{"args":["1","no"]}`,
		},
		{text: "name: echo {{ squote .v }}", shape: container, value: "it's", want: `{"name":"echo 'it'\\''s'"}`},
		{text: `name: {{ if eq .v "4" }}four{{ end }}`, shape: container, value: int64(4), want: `{"name":"four"}`},
		{
			text: "env: [&e {name: a, value: {{ .v }} }, {<<: *e, name: b}]", shape: container, value: true,
			want: `{"env":[{"name":"a","value":"true"},{"name":"b","value":"true"}]}`,
		},
		{
			text: `{a: {{ .v }}, b: "{{ .v }}", c: 2, d: x{{ .v }} }`, value: int64(4),
			want: `{"a":4,"b":"4","c":2,"d":"x4"}`,
		},
		{text: "a: {{ .v }}", value: "010", want: `{"a":"010"}`},
		{
			text: "x: {c: {args: [{{ .v }}]}, d: {{ .v }} }", shape: embedded, value: int64(4),
			want: `{"x":{"c":{"args":["4"]},"d":4}}`,
		},
	} {
		if got := rendered(c.text, c.shape, c.value); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestErrorsHaveTheTemplatesLine(t *testing.T) {
	const loop = "args:\n{{- range until 5 }}\n- a\n{{- end }}\n"
	for text, want := range map[string]string{
		loop + "imag: x":           `line 5: a Container has no field "imag"`,
		loop + "name: {{ .w }}":    `line 5: <.w>: map has no entry for key "w"`,
		loop + "name: a: b":        "line 5: bad YAML",
		loop + "name: {{ nope }}":  `line 5: function "nope" not defined`,
		loop + "tty: {{ .v }}":     `line 5: this must be true or false, and "value" is not`,
		loop + "args: []":          `line 5: "args" is set twice`,
		loop + "env: {{ .v }}":     "line 5: this must be a list, not a single value",
		"env: {{ list 1 }}":        "use toYaml",
		`name: {{ index . "w" }}`:  "there is no such value",
		"name: a\n---\nname: b":    "one YAML document",
		`name: {{ env "HOME" }}`:   `function "env" not defined`,
		"name: {{ randInt 1 9 }}":  `function "randInt" not defined`,
		`{{ getHostByName "x" }}`:  `function "getHostByName" not defined`,
		"{{/* only a comment */}}": "gives nothing",
	} {
		if got := rendered(text, container, "value"); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestEndlessTemplatesAreRefused(t *testing.T) {
	for _, text := range []string{
		"{{ range 1000000000000 }}{{ end }}",
		`{{ define "x" }}{{ template "x" }}{{ template "x" }}{{ end }}{{ template "x" }}`,
		`{{ $s := "x" }}{{ range 100 }}{{ $s = print $s $s }}{{ end }}`,
		`{{ $l := list 1 }}{{ range 100 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}`,
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ toYaml $d }}`,
		`{{ repeat 1000000000000 "x" }}`,
		`{{ until 1000000000000 }}`,
		`{{ seq 1000000000000 }}`,
		`{{ untilStep 1 9223372036854775807 9223372036854775806 }}`,
		`{{ indent 1000000000000 "x" }}`,
		`{{ $s := repeat 500000 "x" }}{{ replace "x" $s $s }}`,
		`{{ printf "%999999d" (until 10000) }}`,
		"a: &a [x, x, x, x, x, x, x, x]\n" +
			"b: &b [*a, *a, *a, *a, *a, *a, *a, *a]\n" +
			"c: &c [*b, *b, *b, *b, *b, *b, *b, *b]\n" +
			"d: &d [*c, *c, *c, *c, *c, *c, *c, *c]\n" +
			"e: &e [*d, *d, *d, *d, *d, *d, *d, *d]\n" +
			"f: [*e, *e, *e, *e, *e, *e, *e, *e]",
		"a: &a [*a]",
	} {
		got := rendered(text, Shape{}, nil)
		if !strings.Contains(got, "more than") && !strings.Contains(got, "too large") {
			t.Errorf("%.80s: got %.200s", text, got)
		}
	}
}

func TestNumbersPrintPlainlyWhetherWholeOrNot(t *testing.T) {
	for _, c := range []struct {
		action string
		value  any
		want   string
	}{
		{action: `printf "%.1f" .v`, value: int64(1), want: "1.0"},
		{action: `printf "%03d %s %*d" (mulf .v 2) .v 2 1`, value: 1.5, want: "003 1.5  1"},
		{action: `printf "%v %s" .v 4`, value: 1234567.5, want: "1234567.5 4"},
		{action: `printf "%.1e" .v`, value: 1234567.5, want: "1.2e+06"},
		{action: `printf "%s 1%%!" .v`, value: "%!d(", want: "%!d( 1%!"},
		{action: `toString .v`, value: 0.00001, want: "0.00001"},
		{action: `mulf .v 1000 | toString`, value: int64(1000000), want: "1000000000"},
		{
			action: `cat .v (print .v) (list .v | join "") (quote .v | len)`, value: 1234567.5,
			want: "1234567.5 1234567.5 1234567.5 11",
		},
		{action: `toYaml .v`, value: 1234567.5, want: "1234567.5"},
		{
			action: `cat (gt .v 0.7) (ge .v 1.0) (lt .v 1) (le 0.5 .v) (lt "a" "b")`, value: int64(1),
			want: "true true false true true",
		},
	} {
		if got := rendered("name: {{ "+c.action+" }}", container, c.value); got != `{"name":"`+c.want+`"}` {
			t.Errorf("%s: got %s, want %s", c.action, got, c.want)
		}
	}
	for _, action := range []string{
		`printf "%d" .v`, `printf "%d" "a"`, `printf "%v %v" .v`, `printf "x" .v`, `gt .v "1"`,
	} {
		if got := rendered("name: {{ "+action+" }}", container, 0.5); !strings.HasPrefix(got, "line 1") {
			t.Errorf("%s: got %s, want an error", action, got)
		}
	}
}

func TestAValueIsOctalOnlyAsAFileMode(t *testing.T) {
	pod := Shape{Type: reflect.TypeFor[corev1.PodSpec]()}
	for _, c := range []struct{ text, value, want string }{
		{text: "priority: {{ .v }}", value: "010", want: `"priority":10}`},
		{text: "priority: {{ .v }}", value: "08", want: `"priority":8}`},
		{text: "priority: {{ toYaml .v }}", value: "010", want: `"priority":10}`},
		{text: "priority: 010", value: "", want: `"priority":8}`},
		{text: "volumes: [{secret: {defaultMode: {{ .v }} }}]", value: "0644", want: `"defaultMode":420}`},
	} {
		if got := rendered(c.text, pod, c.value); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
