package cpe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

type benchmarkSpec struct {
	Operator     reference   `json:"benchmarkOperator"`
	Template     string      `json:"benchmarkSpec"`
	Repetition   int32       `json:"repetition"`
	Interval     int32       `json:"interval"`
	ParserKey    string      `json:"parserKey"`
	BuildConfigs []reference `json:"trackBuildConfigs"`
	Sidecar      *bool       `json:"sidecar"`
	Iteration    struct {
		Iterations     []iteration    `json:"iterations"`
		Configurations []iteration    `json:"configurations"`
		NodeSelection  *nodeSelection `json:"nodeSelection"`
		Sequential     bool           `json:"sequential"`
		Minimize       bool           `json:"minimize"`
	} `json:"iterationSpec"`
}

type reference struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type iteration struct {
	Name     string          `json:"name"`
	Location string          `json:"location"`
	Values   []v1alpha1.Text `json:"values"`
}

type nodeSelection struct {
	Location string               `json:"location"`
	Values   []string             `json:"values"`
	Selector metav1.LabelSelector `json:"selector"`
}

func (c *converter) benchmark() error {
	source, err := decode[benchmarkSpec](c)
	if err != nil {
		return err
	}
	from := source.Spec
	if from.Template == "" {
		return errors.New("spec.benchmarkSpec is missing")
	}
	count := max(1, from.Repetition)
	spec := &v1alpha1.BenchmarkSpec{
		Workload:    v1alpha1.Workload{Kind: c.kindFor(from.Operator.Name), Template: from.Template},
		Matrix:      map[string]apiextensionsv1.JSON{},
		Repetitions: v1alpha1.Repetitions{Min: count, Max: count},
	}
	for i, item := range slices.Concat(from.Iteration.Iterations, from.Iteration.Configurations) {
		name, err := c.addParameter(spec, item)
		if err != nil {
			return err
		}
		if i >= len(from.Iteration.Iterations) {
			spec.Compare = append(spec.Compare, name)
		}
	}
	if selection := from.Iteration.NodeSelection; selection != nil {
		if err := c.selectNodes(spec, selection); err != nil {
			return err
		}
	}
	c.followBuilds(spec, from.BuildConfigs, source.Metadata.Namespace)
	if len(spec.Compare) > 0 && (len(spec.Profiles) > 0 || spec.Tuning != nil) {
		spec.Compare = append(spec.Compare, matrix.ProfileAxis)
	}
	if len(spec.Compare) > 0 && len(spec.BuildConfigs) > 0 {
		spec.Compare = append(spec.Compare, matrix.BuildAxis)
	}
	// CPE runs one job at a time under a nodeSelection too.
	if from.Iteration.Sequential || from.Iteration.NodeSelection != nil {
		spec.Parallelism = 1
	}
	if from.Iteration.Minimize {
		spec.Metric.Better = v1alpha1.Lower
	}
	if from.Interval > 0 {
		spec.Pause = v1alpha1.Duration((time.Duration(from.Interval) * time.Second).String())
	}
	if err := (parse.Options{Parser: from.ParserKey}).Validate(); err == nil {
		spec.Parser = from.ParserKey
	} else {
		c.warn("there is no parser %q, so the tool is detected: use customMetrics for one of your own", from.ParserKey)
	}
	if from.Sidecar != nil {
		c.warn("sidecar is left out: logs are read through the API server")
	}
	if len(source.Status) > len("null") {
		c.warn("the results in its status are left out")
	}
	return emit(c, "Benchmark", source.Metadata, spec)
}

func (c *converter) kindFor(operator string) string {
	kind, known := c.kinds[operator]
	switch {
	case operator == "" || (operator == plainJobs && !known):
		return ""
	case !known:
		c.warn("its BenchmarkOperator %q is not in these files: convert that too", operator)
	case kind.Kind != "Job" && kind.Kind != "Pod":
		c.warn("all pods of its %s share one node, unless you set placement.nodes", kind.Kind)
	}
	return kindName(operator)
}

// addParameter returns the parameter's name in the matrix.
func (c *converter) addParameter(spec *v1alpha1.BenchmarkSpec, item iteration) (string, error) {
	name := item.Name
	typed := !needsString(spec.Workload.Template, name)
	if name == matrix.ProfileAxis || name == matrix.BuildAxis {
		name = "cpe_" + name
		spec.Workload.Template = fmt.Sprintf("{{ $_ := set . %q .%s }}", item.Name, name) + spec.Workload.Template
		c.warn("the name %q is taken, so results show %q", item.Name, name)
	}
	if _, twice := spec.Matrix[name]; twice {
		return "", fmt.Errorf("%q is listed twice among the iterations and configurations", item.Name)
	}
	if len(item.Values) == 0 {
		return "", fmt.Errorf("%q has no values", item.Name)
	}
	if item.Location != "" {
		c.warn("the location of %q is left out, as CPE ignores it: write {{ .%[1]s }} in the template", item.Name)
	}
	isNumberOrBool := func(v v1alpha1.Text) bool { return canonical.MatchString(string(v)) }
	if !typed && slices.ContainsFunc(item.Values, isNumberOrBool) {
		c.warn("the template computes with %q, so it stays text: "+
			"where a custom kind needs a number, write {{ .%s | int }}", item.Name, name)
	}
	var values []json.RawMessage
	seen := map[v1alpha1.Text]bool{}
	for _, value := range item.Values {
		text := string(value)
		if seen[value] {
			c.warn("%q has the value %q twice, and runs it once", item.Name, text)
			continue
		}
		seen[value] = true
		looksLikeYAML := strings.IndexAny(text, `[{"'`) == 0 || strings.Contains(text, "\n")
		if looksLikeYAML {
			c.warn("the value %q of %q stays text, where CPE read it as YAML: see toYaml", text, item.Name)
		}
		values = append(values, encodeValue(text, typed))
	}
	raw, err := json.Marshal(values)
	if err != nil {
		return "", err
	}
	spec.Matrix[name] = apiextensionsv1.JSON{Raw: raw}
	return name, matrix.CheckName(name)
}

var (
	action = regexp.MustCompile(`(?s){{.*?}}`)
	// typeIndependent matches the uses in which 0 acts like "0": printing or quoting
	// a value or a part of it, and eq or ne, which compare by text.
	typeIndependent = regexp.MustCompile(`^{{-?\s*(\$?\.\w+|index\s+\$?\.\w+\s+\d+)\s*(\|\s*s?quote\s*)?-?}}$` +
		`|\b(eq|ne)(\s+("[^"]*"|[$.\w]+|\(index\s+\$?\.\w+\s+\d+\)))+`)
)

// needsString reports whether the template uses a value in any way that could depend on its type.
// In CPE all values are strings.
func needsString(template, name string) bool {
	use := regexp.MustCompile(fmt.Sprintf(`\.%s\b|[.$]\s+"%[1]s"`, regexp.QuoteMeta(name)))
	return slices.ContainsFunc(action.FindAllString(template, -1), func(text string) bool {
		return use.MatchString(typeIndependent.ReplaceAllString(text, ""))
	})
}

// canonical matches the numbers and booleans that print again as they were written.
var canonical = regexp.MustCompile(`^(true|false|0|-?[1-9]\d{0,17}|-?(0|[1-9]\d{0,6})\.\d{0,7}[1-9])$`)

// encodeValue makes a list of a value with semicolons. CPE pastes text into YAML,
// where 4 becomes a number; we fill values in afterwards, so they must be typed here.
func encodeValue(text string, typed bool) json.RawMessage {
	var parts []json.RawMessage
	for part := range strings.SplitSeq(text, ";") {
		encoded := []byte(part)
		if !typed || !canonical.MatchString(part) {
			encoded, _ = json.Marshal(part)
		}
		parts = append(parts, encoded)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	list, _ := json.Marshal(parts)
	return list
}

func (c *converter) selectNodes(spec *v1alpha1.BenchmarkSpec, selection *nodeSelection) error {
	for _, profile := range selection.Values {
		profile = profileName(profile)
		switch {
		case profile == v1alpha1.TunedProfile && len(c.spaces) > 1:
			return fmt.Errorf("%s needs one search space, and the files have %s", profile, strings.Join(c.spaces, " and "))
		case profile == v1alpha1.TunedProfile:
			spec.Tuning = &v1alpha1.Tuning{SearchSpace: lo.FirstOr(c.spaces, defaultSpace)}
		case !slices.Contains(spec.Profiles, profile):
			spec.Profiles = append(spec.Profiles, profile)
		}
	}
	var requirements []corev1.NodeSelectorRequirement
	labels := selection.Selector.MatchLabels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		requirements = append(requirements, corev1.NodeSelectorRequirement{
			Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{labels[key]},
		})
	}
	for _, e := range selection.Selector.MatchExpressions {
		requirements = append(requirements, corev1.NodeSelectorRequirement{
			Key: e.Key, Operator: corev1.NodeSelectorOperator(e.Operator), Values: e.Values,
		})
	}
	if len(requirements) > 0 {
		spec.Placement.NodeSelectorTerms = []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}
	}
	location := strings.TrimPrefix(selection.Location, ".")
	if location != "" && location != "template.spec.nodeSelector" {
		c.warn("the nodeSelection holds for all of the workload's pods, not only for those at %s", selection.Location)
	}
	return nil
}

func (c *converter) followBuilds(spec *v1alpha1.BenchmarkSpec, configs []reference, namespace string) {
	for _, config := range configs {
		if config.Kind != "" && config.Kind != "BuildConfig" {
			c.warn("the %s %q is left out: only a BuildConfig can be followed", config.Kind, config.Name)
			continue
		}
		if inCPE := cmp.Or(config.Namespace, metav1.NamespaceDefault); inCPE != namespace {
			c.warn("the BuildConfig %q is followed only in the Benchmark's namespace, and CPE looked in %s", config.Name, inCPE)
		}
		if !slices.Contains(spec.BuildConfigs, config.Name) {
			spec.BuildConfigs = append(spec.BuildConfigs, config.Name)
		}
	}
	if len(spec.BuildConfigs) > 0 && !strings.Contains(spec.Workload.Template, ".build") {
		c.warn("write {{ .build }} as the image, or every build runs what the tag points to now")
	}
}
