// Package matrix expands a Benchmark's axes into variants, and sorts those
// into the scenarios within which they compete. It is pure.
package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// MaxVariants bounds a matrix before exclusions.
const MaxVariants = 250_000

// The axes that are not parameters.
const (
	ProfileAxis = "profile"
	BuildAxis   = "build"
)

func errTooMany(count float64) error {
	return fmt.Errorf("the matrix has %.4g variants or more, and the limit is %d", count, MaxVariants)
}

// Variant is one point of matrix × profiles × builds.
type Variant struct {
	// Name is the text of its variant.Key, as in profile=default,streams=4.
	Name string
	// Index is its position in Matrix.Variants.
	Index    int
	Scenario *Scenario
	axes     []*axis
	values   []*Value
}

// Scenario is the variants that differ only in the compared axes. The first is the baseline.
type Scenario struct {
	Name     string
	Variants []*Variant
}

// Matrix is an expanded Benchmark.
type Matrix struct {
	Variants  []*Variant
	Scenarios []*Scenario
}

// Values has the variant's value on each axis, the profile and the build included.
func (v *Variant) Values() map[string]*Value {
	values := make(map[string]*Value, len(v.axes))
	for i, a := range v.axes {
		values[a.name] = v.values[i]
	}
	return values
}

// Params has the values of the parameters alone.
func (v *Variant) Params() v1alpha1.Params {
	params := v1alpha1.Params{}
	for i, a := range v.axes {
		if a.name != ProfileAxis && a.name != BuildAxis {
			params[a.name] = apiextensionsv1.JSON{Raw: []byte(v.values[i].JSON)}
		}
	}
	return params
}

// Profile is "default" if the Benchmark lists none.
func (v *Variant) Profile() string { return cmp.Or(v.text(ProfileAxis), v1alpha1.DefaultProfile) }

// Build is empty if the Benchmark has none.
func (v *Variant) Build() string { return v.text(BuildAxis) }

func (v *Variant) text(name string) string {
	if i := indexOf(v.axes, name); i >= 0 {
		return v.values[i].Text()
	}
	return ""
}

func indexOf(axes []*axis, name string) int {
	return slices.IndexFunc(axes, func(a *axis) bool { return a.name == name })
}

// Expand lists the variants: parameters in name order, the last varying
// fastest, then the included points, each for every build and profile.
func Expand(spec *v1alpha1.BenchmarkSpec) (*Matrix, error) {
	params, err := paramAxes(spec)
	if err != nil {
		return nil, err
	}
	fixed, err := profileAndBuildAxes(spec)
	if err != nil {
		return nil, err
	}
	if count := size(fixed) * (size(params) + float64(len(spec.Include))); count > MaxVariants {
		return nil, errTooMany(count)
	}
	included, err := includedPoints(spec.Include, params)
	if err != nil {
		return nil, err
	}
	axes := slices.Concat(fixed, params)
	excluded, err := exclusions(spec.Exclude, axes)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(axes, spec.Compare)
	if err != nil {
		return nil, err
	}
	fixedPoints := cross(fixed)
	for _, point := range cross(params) {
		for _, head := range fixedPoints {
			if values := slices.Concat(head, point); !excluded(values) {
				b.add(values)
			}
		}
	}
	for _, point := range included {
		for _, head := range fixedPoints {
			b.add(slices.Concat(head, point))
		}
	}
	if len(b.Variants) == 0 {
		return nil, errors.New("exclude leaves no variant")
	}
	return &b.Matrix, nil
}

func paramAxes(spec *v1alpha1.BenchmarkSpec) ([]*axis, error) {
	names := slices.Sorted(maps.Keys(spec.Matrix))
	if len(names) == 0 && len(spec.Include) > 0 {
		names = slices.Sorted(maps.Keys(spec.Include[0]))
	}
	var axes []*axis
	for _, name := range names {
		if err := CheckName(name); err != nil {
			return nil, fmt.Errorf("matrix: %w", err)
		}
		var values []*Value
		var err error
		if len(spec.Matrix) > 0 {
			if values, err = parseValues(spec.Matrix[name].Raw); err != nil {
				return nil, fmt.Errorf("matrix.%s: %w", name, err)
			}
		}
		a, err := newAxis(name, values)
		if err != nil {
			return nil, fmt.Errorf("matrix: %w", err)
		}
		axes = append(axes, a)
		if size(axes) > MaxVariants {
			return nil, errTooMany(size(axes))
		}
	}
	return axes, nil
}

// CheckName refuses a name that a parameter cannot have.
func CheckName(name string) error {
	if name == ProfileAxis || name == BuildAxis {
		return fmt.Errorf("the name %q is taken: use spec.%ss", name, name)
	}
	if len(validation.IsQualifiedName(v1alpha1.LabelParamPrefix+name)) > 0 {
		return fmt.Errorf("the name %q must be up to 63 letters, digits, and inner - _ or . signs", name)
	}
	return nil
}

// profileAndBuildAxes leaves out an axis for which the Benchmark lists no values.
func profileAndBuildAxes(spec *v1alpha1.BenchmarkSpec) ([]*axis, error) {
	var axes []*axis
	for _, source := range []struct {
		name  string
		texts []string
	}{{ProfileAxis, spec.Profiles}, {BuildAxis, spec.Builds}} {
		var values []*Value
		for _, text := range source.texts {
			values = append(values, newValue(text))
		}
		a, err := newAxis(source.name, values)
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			axes = append(axes, a)
		}
	}
	return axes, nil
}

func size(axes []*axis) float64 {
	product := 1.0
	for _, a := range axes {
		product *= float64(a.listed)
	}
	return product
}

// cross returns the Cartesian product of the axes' listed values.
func cross(axes []*axis) [][]*Value {
	points := [][]*Value{nil}
	for _, a := range axes {
		longer := make([][]*Value, 0, len(points)*a.listed)
		for _, point := range points {
			for _, value := range a.values[:a.listed] {
				longer = append(longer, append(slices.Clip(point), value))
			}
		}
		points = longer
	}
	return points
}

// builder names variants and sorts them into scenarios.
type builder struct {
	Matrix
	axes      []*axis
	compared  []string
	names     map[string]bool
	scenarios map[string]*Scenario
}

func newBuilder(axes []*axis, compared []string) (*builder, error) {
	for _, name := range compared {
		if indexOf(axes, name) < 0 && name != ProfileAxis && name != BuildAxis {
			return nil, fmt.Errorf("compare names %q, which is neither profile, build nor a parameter of the matrix", name)
		}
	}
	if len(compared) == 0 {
		compared = []string{ProfileAxis, BuildAxis}
	}
	for _, a := range axes {
		a.disambiguate()
	}
	return &builder{axes: axes, compared: compared, names: map[string]bool{}, scenarios: map[string]*Scenario{}}, nil
}

func (b *builder) add(values []*Value) {
	var key, scenarioKey variant.Key
	for i, a := range b.axes {
		part := variant.Part{Axis: a.name, Value: values[i].shown}
		key = append(key, part)
		if !slices.Contains(b.compared, a.name) {
			scenarioKey = append(scenarioKey, part)
		}
	}
	name := cmp.Or(key.String(), "default")
	scenarioName := scenarioKey.String()
	if b.names[name] {
		return
	}
	b.names[name] = true
	scenario := b.scenarios[scenarioName]
	if scenario == nil {
		scenario = &Scenario{Name: scenarioName}
		b.scenarios[scenarioName] = scenario
		b.Scenarios = append(b.Scenarios, scenario)
	}
	added := &Variant{Name: name, Index: len(b.Variants), Scenario: scenario, axes: b.axes, values: values}
	scenario.Variants = append(scenario.Variants, added)
	b.Variants = append(b.Variants, added)
}
