package report

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// fleetOf has four tests. The CPU of node-1 is slow, the disk of node-2 is broken, and the network of node-3 is slow.
func fleetOf(nodes int, leftOut ...string) *results.Document {
	speeds := func(usual float64, odd int, factor float64) []float64 {
		all := make([]float64, nodes)
		for i := range all {
			all[i] = usual * (1 + 0.02*math.Sin(usual+float64(i*i)))
		}
		all[odd] *= factor
		return all
	}
	in := func(unit string, trials []v1alpha1.Trial) []v1alpha1.Trial {
		return resultstest.With(trials, func(trial *v1alpha1.Trial) {
			if len(trial.Status.Metrics) > 0 {
				trial.Status.Metrics[0].Unit = unit
			}
		})
	}
	limited := func(name string, trials []v1alpha1.Trial, minimum v1alpha1.Text) *results.Document {
		return resultstest.Limited(name, trials, v1alpha1.ComparedMetric{Min: minimum, FailIfWorse: "10%"}).WithLeftOut(leftOut)
	}
	return results.JoinFleets([]*results.Document{
		limited("fleet-cpu", in("1/s", resultstest.OnEveryNode(5, speeds(4100, 1, 0.75)...)), "2000"),
		limited("fleet-memory", in("bytes/s", resultstest.OnEveryNode(5, speeds(11e9, 0, 1)...)), "5GB/s"),
		limited("fleet-disk", in("bytes/s", resultstest.OnEveryNode(5, speeds(48e6, 2, 0)...)), "20MB/s"),
		limited("fleet-network", resultstest.InPairs(5, speeds(9.4e9, 3, 0.1)...), "5Gbit/s"),
	})
}

func TestFleetReportInChromium(t *testing.T) {
	browser := openBrowser(t)
	for _, tc := range []struct {
		name  string
		doc   *results.Document
		texts []string
	}{
		{"fleet-of-5", fleetOf(5), []string{"Gate failed", "2 failed (node-1; node-3), 1 had errors (node-2), 2 passed", "below the minimum of 5 Gbit/s", "5 failed"}},
		{"fleet-of-200", fleetOf(199, "cordoned"), []string{"200 nodes", "1 could not be judged (cordoned)", "Passed every test: 196 nodes"}},
		{"fleet-with-markup", fleetOf(5, markup+strings.Repeat("w", 200)), []string{markup}},
	} {
		var page bytes.Buffer
		lab.Check(t, Write(&page, tc.doc))
		file := filepath.Join(t.TempDir(), tc.name+".html")
		lab.Check(t, os.WriteFile(file, page.Bytes(), 0o644))
		got := view(browser, t, file, "light")
		for _, text := range tc.texts {
			if !strings.Contains(got.Text, text) {
				t.Errorf("%s does not show %q", tc.name, text)
			}
		}
		if got.Foreign+got.Overflow+got.Crowded > 0 {
			t.Errorf("%s has %d foreign elements, %d pixels of overflow and %d crowded labels", tc.name, got.Foreign, got.Overflow, got.Crowded)
		}
	}
}
