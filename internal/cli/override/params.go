package override

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Param is a parameter of the matrix, with its values as they were typed.
type Param struct {
	Name   string
	Values []string
}

// ParseParam reads NAME=VALUE,... The values are a line of CSV, so one with a comma goes in double quotes.
func ParseParam(text string) (Param, error) {
	name, list, _ := strings.Cut(text, "=")
	if name == "" || list == "" {
		return Param{}, errors.New("write NAME=VALUE or NAME=VALUE,VALUE")
	}
	if name == matrix.BuildAxis {
		return Param{}, errors.New("use --build")
	}
	if err := matrix.CheckName(name); err != nil {
		return Param{}, err
	}
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace = true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) != 1 {
		return Param{}, errors.New(`put a value with a comma, a quote or a line break in double quotes, and write " as ""`)
	}
	if slices.Contains(lines[0], "") && !strings.Contains(list, `""`) {
		return Param{}, errors.New(`a value is missing: write "" for an empty one`)
	}
	return Param{Name: name, Values: lines[0]}, nil
}

// setParams sets each parameter in the Benchmarks that have it or read it.
func setParams(benchmarks []*v1alpha1.Benchmark, params []Param) error {
	if repeated := lo.FindDuplicatesBy(params, func(p Param) string { return p.Name }); len(repeated) > 0 {
		return fmt.Errorf("%[1]s is set twice: write --set %[1]s=VALUE,VALUE", repeated[0].Name)
	}
	for _, param := range params {
		users := lo.Filter(benchmarks, func(b *v1alpha1.Benchmark, _ int) bool {
			return lo.HasKey(b.Spec.Matrix, param.Name) || reads(b.Spec.Workload, param.Name)
		})
		if len(users) == 0 {
			return fmt.Errorf("--set %s: no matrix has this parameter, and no template reads it", param.Name)
		}
		for _, benchmark := range users {
			if err := setParam(&benchmark.Spec, param); err != nil {
				return err
			}
		}
	}
	return nil
}

func setParam(spec *v1alpha1.BenchmarkSpec, param Param) error {
	var listed []json.RawMessage
	// A range or a lone value lists none.
	_ = json.Unmarshal(spec.Matrix[param.Name].Raw, &listed)
	var values []json.RawMessage
	for _, text := range param.Values {
		values = append(values, valueOf(text, listed))
	}
	raw, err := json.Marshal(values)
	if err != nil {
		return err
	}
	spec.Matrix = lo.Assign(spec.Matrix, map[string]apiextensionsv1.JSON{param.Name: {Raw: raw}})
	return nil
}

// valueOf returns the listed value that the text names, which may be a map. Other text
// becomes a number or a boolean only if that prints as it was typed: 1.10 and 010 stay text.
func valueOf(text string, listed []json.RawMessage) json.RawMessage {
	if isNumberOrBoolean(text) {
		listed = append(slices.Clip(listed), json.RawMessage(text))
	}
	for _, raw := range listed {
		if value, err := matrix.ParseValue(raw); err == nil && value.Text() == text {
			return raw
		}
	}
	// Any string can be encoded.
	quoted, _ := json.Marshal(text)
	return quoted
}

func isNumberOrBoolean(text string) bool {
	// The API server would round a longer number.
	const maxDigits = 15
	return len(text) <= maxDigits && json.Valid([]byte(text)) && !strings.ContainsAny(text, `"[{`)
}
