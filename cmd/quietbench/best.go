package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/node/tunedconf"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// bestFormats are what results --best can write. The first is the default.
var bestFormats = []string{"profile", "sysctl", "tuned", "openshift"}

// exportedPriority beats OpenShift's own profiles, at 30 and 40.
const exportedPriority = 20

// printBest writes the tuner's confirmed settings, and names on stderr what the format cannot hold.
func printBest(cmd *cobra.Command, doc *results.Document, scenario, format string) error {
	best, err := doc.Best(scenario)
	if err != nil {
		return err
	}
	var leftOut []string
	for _, name := range slices.Sorted(maps.Keys(best.Best)) {
		if best.Node.Settings[name] == "" {
			leftOut = append(leftOut, "the workload's parameter "+name+"="+string(best.Best[name]))
		}
	}
	var text string
	w, name := cmd.OutOrStdout(), objectName(doc.Name+"-tuned")
	switch format {
	case "json":
		return printJSON(w, best)
	case "sysctl":
		var others []string
		text, others, err = tunedconf.Sysctl(best.Node)
		leftOut = append(leftOut, others...)
	case "tuned":
		text, err = tunedconf.Profile(best.Node)
	case "openshift":
		best.Node.TunedProfile = cmp.Or(best.Node.TunedProfile, "openshift-node")
		var object *tunedconf.Object
		if object, err = tunedconf.NewObject(name, best.Node, tunedconf.Match{Label: "tuned.openshift.io/" + name}, exportedPriority); err == nil {
			text, err = yamlText(object)
			text = "# It applies to the nodes that are labelled tuned.openshift.io/" + name + ".\n" + text
		}
	default:
		text, err = yamlText(newTuningProfile(name, v1alpha1.TuningProfileSpec{Description: "Tuned for " + doc.Name + ": " + best.Message, NodeTuning: best.Node}))
	}
	if err != nil {
		return err
	}
	printLeftOut(cmd.ErrOrStderr(), name, leftOut)
	_, err = io.WriteString(w, text)
	return err
}

func printLeftOut(w io.Writer, profile string, things []string) {
	for _, thing := range things {
		fmt.Fprintf(w, "%s: left out %s\n", profile, humanize.Printable(thing))
	}
}

func newTuningProfile(name string, spec v1alpha1.TuningProfileSpec) *v1alpha1.TuningProfile {
	return &v1alpha1.TuningProfile{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "TuningProfile"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       spec,
	}
}

func yamlText[T any](object T) (string, error) {
	data, err := yaml.Marshal(object)
	return string(data), err
}
