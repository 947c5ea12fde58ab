package override

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxBuilds is the schema's bound on spec.builds.
	maxBuilds = 1000
	// maxBuildsBytes keeps the Benchmark well within the size of an object.
	maxBuildsBytes = 512 << 10
)

// Build is what templates read as {{ .build }}, and its name in the results.
type Build struct {
	// Name equals Value if the build was given no name.
	Name, Value string
}

// namedBuild leaves a value such as "-O2 -DN=4" whole.
var namedBuild = regexp.MustCompile(`(?s)^((?:[\pL\pN][\pL\pN._/+-]*)?)=(.*)$`)

// ParseBuild reads [NAME=]VALUE.
func ParseBuild(text string) (Build, error) {
	build := Build{Name: text, Value: text}
	if match := namedBuild.FindStringSubmatch(text); match != nil {
		build = Build{Name: match[1], Value: match[2]}
	}
	if build.Name == "" || strings.TrimSpace(build.Value) == "" {
		return Build{}, errors.New("write VALUE or NAME=VALUE, and leave neither empty")
	}
	return build, nil
}

// ReadBuilds reads one build from each line, but for blank lines and those that start with #.
func ReadBuilds(r io.Reader) ([]Build, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, maxBuildsBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBuildsBytes {
		return nil, fmt.Errorf("it is larger than %d bytes", maxBuildsBytes)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	var builds []Build
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return nil, fmt.Errorf("line %d is not text in UTF-8", i+1)
		}
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		build, err := ParseBuild(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		builds = append(builds, build)
	}
	if len(builds) == 0 {
		return nil, errors.New("it lists no build")
	}
	return builds, checkBuilds(builds)
}

func checkBuilds(builds []Build) error {
	if len(builds) > maxBuilds {
		return fmt.Errorf("there are %d builds, and the limit is %d", len(builds), maxBuilds)
	}
	if repeated := lo.FindDuplicatesBy(builds, func(b Build) string { return b.Name }); len(repeated) > 0 {
		return fmt.Errorf("the build %q is given twice: give each its own name, as in NAME=VALUE", repeated[0].Name)
	}
	return nil
}

func setBuilds(spec *v1alpha1.BenchmarkSpec, builds []Build, appends bool) error {
	if len(builds) == 0 {
		return nil
	}
	if !reads(spec.Workload, matrix.BuildAxis) {
		return errors.New("no template reads {{ .build }}, so all builds would run the same")
	}
	if !appends {
		spec.Builds = nil
		spec.BuildValues = nil
	}
	names := lo.Map(builds, func(build Build, _ int) string { return build.Name })
	spec.Builds = append(lo.Without(spec.Builds, names...), names...)
	spec.BuildValues = lo.OmitByKeys(spec.BuildValues, names)
	for _, build := range builds {
		if build.Value != build.Name {
			spec.BuildValues[build.Name] = build.Value
		}
	}
	return nil
}
