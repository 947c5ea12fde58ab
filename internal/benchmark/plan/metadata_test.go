package plan

import (
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const podWithServer = `spec: {workload: {kind: pod, template: &pod "containers: [{name: c}]", server: *pod, metadata: {%s}}}`

func TestAWorkloadCarriesItsLabelsAndAnnotations(t *testing.T) {
	p, err := New(decode[v1alpha1.Benchmark](t, podWithServer, "labels: {queue: q}, annotations: {note: hi}"), Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	rendered, err := p.Render(p.Variants[0])
	if err != nil {
		t.Fatal(err)
	}
	labels := rendered.Workload.GetLabels()
	if labels["queue"] != "q" || labels[v1alpha1.LabelTrial] == "" || rendered.Workload.GetAnnotations()["note"] != "hi" {
		t.Errorf("the workload is %v", rendered.Workload)
	}
	if rendered.Server.GetLabels()["queue"] != "" {
		t.Errorf("the server is %v", rendered.Server)
	}
}

func TestBadLabelsAndAnnotations(t *testing.T) {
	for fields, want := range map[string]string{
		"labels: {queue: a b}":                        "workload.metadata.labels: Invalid value",
		"annotations: {a b: c}":                       "workload.metadata.annotations: Invalid value",
		"labels: {quietbench.dev/trial: other}":       "the planner sets",
		"annotations: {quietbench.dev/placement: ''}": "the planner sets",
	} {
		_, err := New(decode[v1alpha1.Benchmark](t, podWithServer, fields), Inputs{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
