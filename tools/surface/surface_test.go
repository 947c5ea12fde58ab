package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// released is a small checkout. Each test edits one file of it.
var released = map[string]string{
	"cmd/quietbench/main.go": `package main
import "github.com/spf13/cobra"
func main() {}
func newRootCommand() *cobra.Command {
	root := &cobra.Command{Use: "quietbench"}
	run := &cobra.Command{Use: "run", Short: "Run it", Aliases: []string{"go"}, Hidden: true}
	run.Flags().IntP("count", "c", 1, "")
	root.AddCommand(run)
	return root
}`,
	"pkg/a/a.go": "package a\ntype Options struct{ Size int }\nfunc Run(Options) {}\nfunc helper() {}",
	"values.yaml": `
image: {tag: "", secrets: []}
replicas: 2
selector: {}`,
	"internal/m/m.go": `package m
const node = "node"
var labels = []string{"pool", node, "unused"}
var runs = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "runs", Help: "Runs."}, []string{"result"})
var holds = prometheus.NewDesc("holds", "Holds.", append(labels[:2:2], "state"), nil)
var waits = prometheus.NewDesc("waits", "Waits.", nil, nil)
func collect() { prometheus.MustNewConstMetric(holds, prometheus.GaugeValue, 1) }
func send(desc *prometheus.Desc) { prometheus.MustNewConstMetric(desc, prometheus.CounterValue, 1) }`,
	"crds/thing.yaml": `
spec:
  scope: Namespaced
  names: {kind: Thing, shortNames: [th]}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        required: [size]
        properties:
          size: {type: integer, minimum: 1, maximum: 9, description: Size.}
          limit: {type: number}
          mode: {type: string, enum: [a, b]}
          list: {type: array, items: {properties: {name: {maxLength: 5}}}}
          map: {additionalProperties: {type: boolean}}`,
}

// edit replaces old with new in a file. The report must contain want, or be empty if want is.
type edit struct{ old, new, want string }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkout(t *testing.T, file string, e edit) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join("..", "..", name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	for name, text := range released {
		if name == file {
			if !strings.Contains(text, e.old) {
				t.Fatalf("%s does not contain %q", name, e.old)
			}
			text = strings.Replace(text, e.old, e.new, 1)
		}
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func testEdits(t *testing.T, file string, compare func(was, now string) ([]string, error), edits map[string]edit) {
	was := checkout(t, "", edit{})
	for name, e := range edits {
		t.Run(name, func(t *testing.T) {
			changes, err := compare(was, checkout(t, file, e))
			must(t, err)
			got := strings.Join(changes, "\n")
			if (got == "") != (e.want == "") || !strings.Contains(got, e.want) {
				t.Errorf("got %q, want %q", got, e.want)
			}
		})
	}
}

// comparing compares the items of two checkouts, the first of which goes through its stored form.
func comparing(list func(dir string) (items, error)) func(was, now string) ([]string, error) {
	return func(was, now string) ([]string, error) {
		before, err := list(was)
		if err != nil {
			return nil, err
		}
		after, err := list(now)
		return changedItems(parseItems(before.String()), after), err
	}
}

func TestCRDs(t *testing.T) {
	compare := func(was, now string) ([]string, error) { return changedCRDs(was+"/crds", now+"/crds") }
	testEdits(t, "crds/thing.yaml", compare, map[string]edit{
		"new field":        {old: "  mode:", new: "  more: {type: string}\n          mode:"},
		"description":      {old: "Size.", new: "The size."},
		"wider bounds":     {old: "minimum: 1, maximum: 9", new: "maximum: 10"},
		"any content":      {old: "{type: number}", new: "{x-kubernetes-preserve-unknown-fields: true}"},
		"wider enum":       {old: "[a, b]", new: "[a, b, c]"},
		"newly optional":   {old: "required: [size]", new: "required: []"},
		"kind gone":        {old: "Thing", new: "Other", want: "CRD Thing is gone"},
		"version gone":     {old: "served: true", new: "served: false", want: "CRD v1 Thing is gone"},
		"scope":            {old: "Namespaced", new: "Cluster", want: "no longer Namespaced"},
		"short name":       {old: "[th]", new: "[]", want: "short name th"},
		"field gone":       {old: "mode:", new: "kind:", want: "Thing.mode is gone"},
		"list field gone":  {old: "{name: {", new: "{id: {", want: "Thing.list[*].name is gone"},
		"type":             {old: "integer", new: "number", want: `Thing.size had the type "integer"`},
		"map value's type": {old: "boolean", new: "string", want: "Thing.map[*] had the type"},
		"newly required":   {old: "[size]", new: "[size, mode]", want: "Thing.mode is newly required"},
		"narrower enum":    {old: "[a, b]", new: "[a]", want: `Thing.mode no longer accepts "b"`},
		"new enum":         {old: "maxLength: 5", new: "enum: [a]", want: "newly limited to an enum"},
		"higher minimum":   {old: "minimum: 1", new: "minimum: 2", want: "higher minimum"},
		"lower maxLength":  {old: "maxLength: 5", new: "maxLength: 4", want: "lower maxLength"},
		"new maxItems":     {old: "array,", new: "array, maxItems: 3,", want: "lower maxItems"},
		"new pattern":      {old: "maxLength: 5", new: "pattern: a", want: "another pattern"},
		"new default":      {old: "integer,", new: "integer, default: 3,", want: "another default"},
	})
}

func TestCommands(t *testing.T) {
	testEdits(t, "cmd/quietbench/main.go", comparing(commandsOf), map[string]edit{
		"help":           {old: "Run it", new: "Start it"},
		"flag inherited": {old: "run.Flags()", new: "root.PersistentFlags()"},
		"command gone":   {old: `Use: "run"`, new: `Use: "start"`, want: "command quietbench run is gone"},
		"alias gone":     {old: `"go"`, new: "", want: "command quietbench go is gone"},
		"flag gone":      {old: `"count"`, new: `"number"`, want: "flag quietbench run --count is gone"},
		"shorthand gone": {old: `"c"`, new: `""`, want: "flag quietbench run -c is gone"},
		"type":           {old: "IntP", new: "UintP", want: `--count was int with default "1", and is now uint`},
		"default":        {old: ", 1,", new: ", 2,", want: `is now int with default "2"`},
	})
}

func TestChartValues(t *testing.T) {
	list := func(dir string) (items, error) { return chartValuesOf(dir + "/values.yaml") }
	testEdits(t, "values.yaml", comparing(list), map[string]edit{
		"new value":  {old: "secrets: []", new: "secrets: [], digest: x"},
		"gone":       {old: `tag: "", `, new: "", want: "chart value image.tag is gone"},
		"default":    {old: "2", new: "3", want: "chart value replicas was 2, and is now 3"},
		"type":       {old: "2", new: `"2"`, want: `chart value replicas was 2, and is now "2"`},
		"filled map": {old: "{}", new: "{a: b}", want: "chart value selector was {}"},
	})
}

func TestOnlyTheAnnouncedValueMayReplaceADefault(t *testing.T) {
	for _, c := range announced {
		released := items{c.name: c.released}
		if changes := changedItems(released, items{c.name: c.current}); len(changes) > 0 {
			t.Errorf("the announced change gives %q", changes)
		}
		if changes := changedItems(released, items{c.name: "another"}); len(changes) != 1 {
			t.Errorf("another value of %s gives %q", c.name, changes)
		}
	}
}

func TestMetrics(t *testing.T) {
	testEdits(t, "internal/m/m.go", comparing(metricsOf), map[string]edit{
		"help":             {old: "Runs.", new: "All runs."},
		"new metric":       {old: "const", new: `var g = prometheus.NewGauge(prometheus.GaugeOpts{Name: "g"}); const`},
		"renamed":          {old: `Name: "runs"`, new: `Namespace: "x", Name: "runs"`, want: "metric runs is gone"},
		"type":             {old: "NewCounterVec", new: "NewGaugeVec", want: "is now gauge with labels [result]"},
		"label":            {old: `"node"`, new: `"host"`, want: "is now gauge with labels [host pool state]"},
		"type of a Desc":   {old: "GaugeValue", new: "UntypedValue", want: "metric holds was gauge"},
		"type in a helper": {old: "CounterValue", new: "GaugeValue", want: "metric waits was counter"},
	})
}

func TestAMetricThatCannotBeEvaluatedIsAnError(t *testing.T) {
	if _, err := metricsOf(checkout(t, "internal/m/m.go", edit{old: `"waits"`, new: "name()"})); err == nil {
		t.Error("a computed name was accepted")
	}
}

func TestGoAPI(t *testing.T) {
	compare := func(was, now string) ([]string, error) {
		file := filepath.Join(was, goAPIFile)
		if err := recordGoAPI(was, file); err != nil {
			return nil, err
		}
		return changedGoAPI(file, now)
	}
	testEdits(t, "pkg/a/a.go", compare, map[string]edit{
		"new function":  {old: "helper", new: "Helper"},
		"function gone": {old: "Run", new: "run", want: "Run: removed"},
		"field's type":  {old: "Size int", new: "Size int64", want: "Options.Size: changed from int to int64"},
	})
}
