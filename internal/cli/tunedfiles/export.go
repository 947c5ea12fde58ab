package tunedfiles

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	sysctlFormat = "sysctl"
	paramsFormat = "params"
)

// ExportFormats are the formats of Export. The first is the default.
var ExportFormats = []string{"profile", sysctlFormat, "tuned", "openshift", paramsFormat}

// openShiftPriority wins over OpenShift's own profiles, which have 30 and 40.
const openShiftPriority = 20

var errNoKnobMatters = errors.New("no single knob is shown to matter: export the whole candidate")

// ExportOptions choose what Export writes.
type ExportOptions struct {
	// Format is one of ExportFormats.
	Format string
	// OnlyMatter leaves out the knobs that only may help.
	OnlyMatter bool
}

// Exported is the tuner's settings as a file to deploy.
type Exported struct {
	Name, Text string
	// LeftOut names what the candidate ran with, and the file lacks.
	LeftOut []string
}

// Export writes the confirmed outcome of a benchmark's search. It fails if the file would have nothing that mattered.
func Export(benchmark string, best *results.Tuning, options ExportOptions) (Exported, error) {
	part := shareOf(best, options)
	if err := part.checkNotIdle(best, options); err != nil {
		return Exported{}, err
	}
	name := objectName(benchmark + "-tuned")
	claim := part.claim(benchmark, best)
	header := comment(claim...)
	var body string
	var err error
	switch options.Format {
	case paramsFormat:
		body, err = paramsFile(part.params)
	case sysctlFormat:
		body, err = tunedconf.Sysctl(part.node)
	case "tuned":
		body, err = tunedconf.Profile(part.node)
	case "openshift":
		body, err = openShiftTuned(name, part.node)
	default:
		// A comment would not reach the cluster, and the description does.
		header = ""
		body, err = tuningProfile(name, claim, part.node)
	}
	return Exported{Name: name, Text: header + body, LeftOut: part.leftOut}, err
}

// comment suits YAML, sysctl.d and tuned.conf alike.
func comment(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString("# " + oneLine(line) + "\n")
	}
	return text.String()
}

// oneLine replaces more than control characters, because YAML also ends a line at Unicode's separators.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune { return lo.Ternary(unicode.IsPrint(r), r, ' ') }, text)
}

func tuningProfile(name string, description []string, tuning v1alpha1.NodeTuning) (string, error) {
	lines := lo.Map(description, func(line string, _ int) string { return oneLine(line) })
	spec := v1alpha1.TuningProfileSpec{Description: strings.Join(lines, "\n"), NodeTuning: tuning}
	text, err := yaml.Marshal(newTuningProfile(name, spec))
	return string(text), err
}

func openShiftTuned(name string, tuning v1alpha1.NodeTuning) (string, error) {
	label := "tuned.openshift.io/" + name
	tuning.TunedProfile = cmp.Or(tuning.TunedProfile, "openshift-node")
	object, err := tunedconf.NewObject(name, tuning, tunedconf.Match{Label: label}, openShiftPriority)
	if err != nil {
		return "", err
	}
	text, err := yaml.Marshal(object)
	return "# It applies to the nodes that are labelled " + label + ".\n" + string(text), err
}

// newTuningProfile returns an object that kubectl can apply.
func newTuningProfile(name string, spec v1alpha1.TuningProfileSpec) *v1alpha1.TuningProfile {
	return &v1alpha1.TuningProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "TuningProfile"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName turns text into a valid name for an object or a label. It is never that of a reserved profile.
func objectName(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	name = strings.Trim(name[:min(len(name), validation.DNS1123LabelMaxLength)], "-")
	switch name {
	case "":
		return "imported"
	case v1alpha1.DefaultProfile, v1alpha1.TunedProfile:
		return "imported-" + name
	}
	return name
}
