package tunedfiles

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ExportFormats are the formats of Export. The first is the default.
var ExportFormats = []string{"profile", "sysctl", "tuned", "openshift"}

// openShiftPriority wins over OpenShift's own profiles, which have 30 and 40.
const openShiftPriority = 20

// Exported is the tuner's settings as a file to deploy.
type Exported struct {
	Name, Text string
	// LeftOut names what the format cannot hold.
	LeftOut []string
}

// Export writes the confirmed outcome of a benchmark's search in one of ExportFormats.
func Export(benchmark string, best *results.Tuning, format string) (Exported, error) {
	exported := Exported{Name: objectName(benchmark + "-tuned")}
	for _, name := range slices.Sorted(maps.Keys(best.Best)) {
		if best.Node.Settings[name] == "" {
			exported.LeftOut = append(exported.LeftOut, "the workload's parameter "+name+"="+string(best.Best[name]))
		}
	}
	var err error
	switch format {
	case "sysctl":
		var notSysctls []string
		exported.Text, notSysctls, err = tunedconf.Sysctl(best.Node)
		exported.LeftOut = append(exported.LeftOut, notSysctls...)
	case "tuned":
		exported.Text, err = tunedconf.Profile(best.Node)
	case "openshift":
		exported.Text, err = openShiftTuned(exported.Name, best.Node)
	default:
		spec := v1alpha1.TuningProfileSpec{Description: "Tuned for " + benchmark + ": " + best.Message, NodeTuning: best.Node}
		var text []byte
		text, err = yaml.Marshal(newTuningProfile(exported.Name, spec))
		exported.Text = string(text)
	}
	return exported, err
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
