package report

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// nightly has a build a day. One loses 6 % and a later one recovers; a long history also creeps.
func nightly(builds int, prefix string) *results.Document {
	random := rand.New(rand.NewPCG(1, 2))
	name := func(i int) string { return fmt.Sprint(prefix, i) }
	change := func(ratio float64, verdict results.Verdict) v1alpha1.Change {
		return v1alpha1.Change{Metric: "throughput", Ratio: &ratio, Low: new(ratio - 0.01), High: new(ratio + 0.01), Verdict: string(verdict)}
	}
	changes := map[int]v1alpha1.Change{builds / 2: change(0.94, results.Worse), builds/2 + 2: change(1.063, results.Better)}
	doc := results.FromTrials("nightly", matrix(2, 1))
	doc.History = &v1alpha1.HistoryStatus{}
	for i := 1; i <= builds; i++ {
		day := new(metav1.NewTime(time.Date(2026, time.March, i, 3, 0, 0, 0, time.UTC)))
		summary := v1alpha1.BuildSummary{Build: v1alpha1.Build{Name: name(i)}, Number: int32(i), Time: day}
		own, isStep := changes[i]
		if isStep {
			doc.History.Steps = append(doc.History.Steps, v1alpha1.Step{Build: name(i), Previous: name(i - 1), Change: own, Time: day})
		} else {
			own = change(1+0.005*random.NormFloat64(), results.Unclear)
		}
		if i == 160 {
			creep := v1alpha1.Step{Build: name(i), Previous: name(140), Change: change(0.97, results.Worse), Time: day, Creep: true}
			doc.History.Steps = append(doc.History.Steps, creep)
		}
		if i > 1 {
			summary.Reference, summary.Changes = name(i-1), []v1alpha1.Change{own}
		}
		doc.History.Builds = append(doc.History.Builds, summary)
	}
	return doc
}

func TestStepsInChromium(t *testing.T) {
	browser := openBrowser(t)
	for name, c := range map[string]struct {
		doc   *results.Document
		texts []string
	}{
		"history-5":      {nightly(5, "v1."), []string{"2 steps in 5 builds", "v1.1 · 1 Mar", "2026-03-02", "recovers from v1.2"}},
		"history-200":    {nightly(200, "registry.example/app:nightly-"), []string{"3 steps in 200 builds", "creep over the builds between them"}},
		"history-markup": {nightly(5, markup), []string{markup}},
	} {
		var page bytes.Buffer
		lab.Check(t, Write(&page, c.doc))
		file := filepath.Join(t.TempDir(), name+".html")
		lab.Check(t, os.WriteFile(file, page.Bytes(), 0o644))
		got := view(browser, t, file, "light")
		for _, text := range c.texts {
			if !strings.Contains(got.Text, text) {
				t.Errorf("%s does not show %q", name, text)
			}
		}
		marks := strings.Count(page.String(), `<g class="step `)
		got.Text = ""
		if got.Lines != 1 || got.Foreign+got.Overflow+got.Crowded > 0 || marks != len(c.doc.History.Steps) {
			t.Errorf("%s has %d marks, and %+v", name, marks, got)
		}
	}
}
