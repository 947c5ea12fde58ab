package results_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/format"
	"github.com/quietbench/quietbench/internal/results/report"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// use is what one container of the server used in each block, under the builds old and new.
type use struct {
	name       v1alpha1.UsageName
	container  string
	old, new   []float64
	resolution float64
}

// changed is a use of about 100 times the size, which the new build multiplies by the ratio.
func changed(name v1alpha1.UsageName, size, ratio, noise float64) use {
	return use{name: name, container: "db", old: resultstest.Scaled(size, 0), new: resultstest.Scaled(size*ratio, noise)}
}

// usingAt compares two builds whose throughputs have this ratio.
func usingAt(ratio float64, uses ...use) *results.Document {
	trials := slices.Concat(
		resultstest.Trials("old", "old", resultstest.Speeds...),
		resultstest.Trials("new", "old", resultstest.Scaled(ratio, 0.001)...))
	return results.FromTrials("tcp", resultstest.With(trials, func(t *v1alpha1.Trial) {
		for _, u := range uses {
			values := map[string][]float64{"old": u.old, "new": u.new}[t.Spec.Variant]
			if values == nil {
				continue
			}
			amount := v1alpha1.Amount{Name: u.name, Value: values[t.Spec.Block], Resolution: u.resolution}
			labels := map[string]string{results.PodLabel: "server", results.ContainerLabel: u.container}
			t.Status.Metrics = append(t.Status.Metrics, results.UsageMetric(amount, labels))
		}
	}))
}

// cluesOf returns each clue's metric.
func cluesOf(doc *results.Document) (names []string) {
	for _, note := range doc.Notes() {
		if clue, isClue := strings.CutPrefix(note, "clue for new: "); isClue {
			name, _, _ := strings.Cut(clue, "{")
			names = append(names, name)
		}
	}
	return names
}

func TestClues(t *testing.T) {
	moreCPU := changed("cpu_time", 1, 1.5, 0.01)
	coarse := moreCPU
	coarse.resolution = 80
	barely := changed("cpu_time", 1, 1.1, 0.012)
	withOthers := []use{barely}
	for i := range 20 {
		steady := changed("page_faults", 1e4, 1, 0.01)
		steady.container = fmt.Sprint("sidecar-", i)
		withOthers = append(withOthers, steady)
	}
	for _, test := range []struct {
		name  string
		ratio float64
		uses  []use
		want  []string
	}{
		{
			name: "what moved, the largest change first", ratio: 0.8,
			uses: []use{moreCPU, changed("page_faults", 1e4, 1, 0.01), changed("memory_peak", 1e6, 3, 0.01)},
			want: []string{"memory_peak", "cpu_time"},
		},
		{name: "a better build has clues too", ratio: 1.2, uses: []use{changed("cpu_time", 1, 0.5, 0.01)}, want: []string{"cpu_time"}},
		{name: "an unclear build has none", ratio: 1, uses: []use{moreCPU}},
		{name: "a change that only just shows", ratio: 0.8, uses: []use{barely}, want: []string{"cpu_time"}},
		{name: "the same change among many", ratio: 0.8, uses: withOthers},
		{name: "a change within the resolution", ratio: 0.8, uses: []use{coarse}},
		{name: "a few kilobytes", ratio: 0.8, uses: []use{changed("disk_read", 10, 5, 0.01)}},
		{name: "one percent", ratio: 0.8, uses: []use{changed("cpu_time", 1, 1.01, 0.0001)}},
		{
			name: "throttling begins", ratio: 0.8,
			uses: []use{{name: "throttled_periods", old: make([]float64, 6), new: []float64{50, 51, 49, 52, 48, 50}}},
			want: []string{"throttled_periods"},
		},
		{
			name: "one container does not stand in for another", ratio: 0.8,
			uses: []use{{name: "cpu_time", container: "a", old: moreCPU.old}, {name: "cpu_time", container: "b", new: moreCPU.new}},
		},
	} {
		if got := cluesOf(usingAt(test.ratio, test.uses...)); !slices.Equal(got, test.want) {
			t.Errorf("%s: the clues are %v, want %v", test.name, got, test.want)
		}
	}
}

func TestNoiseAloneRarelyGivesAClue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noisy := func() (values []float64) {
		for range resultstest.Speeds {
			values = append(values, 10*math.Exp(0.2*random.NormFloat64()))
		}
		return values
	}
	const benchmarks = 200
	misled := 0
	for range benchmarks {
		var uses []use
		for i := range 20 {
			uses = append(uses, use{name: "cpu_time", container: fmt.Sprint(i), old: noisy(), new: noisy()})
		}
		if len(cluesOf(usingAt(0.8, uses...))) > 0 {
			misled++
		}
	}
	t.Logf("%d of %d had a false clue", misled, benchmarks)
	if misled > benchmarks/20 {
		t.Error("that is more than 5 %")
	}
}

func TestEachFormatForPeopleShowsClues(t *testing.T) {
	doc := usingAt(0.8, changed("cpu_time", 0.01, 1.5, 0.01), changed("page_faults", 1e4, 1, 0.01))
	for _, name := range []string{"table", "markdown", "report"} {
		var out strings.Builder
		var err error
		if name == "report" {
			err = report.Write(&out, doc)
		} else {
			err = format.Write(&out, name, doc, format.Options{})
		}
		text := out.String()
		if err != nil || !strings.Contains(text, "went from 1.025 s to 1.539 s") || strings.Contains(text, "faults") {
			t.Errorf("the %s is (%v):\n%.2000s", name, err, text)
		}
	}
}

func TestCluesThatAreNotShownAreCounted(t *testing.T) {
	var uses []use
	for i := range 11 {
		more := changed("cpu_time", 1, 2, 0.01)
		more.container = fmt.Sprint(i)
		uses = append(uses, more)
	}
	doc := usingAt(0.8, uses...)
	if notes := strings.Join(doc.Notes(), "\n"); len(cluesOf(doc)) != 8 || !strings.Contains(notes, "3 more clues") {
		t.Errorf("the notes are:\n%s", notes)
	}
}

func TestUsageIsGatedOnlyOnRequest(t *testing.T) {
	doc := usingAt(1, changed("cpu_time", 1, 1.5, 0.01)).WithDefaultLimit(0.03)
	status, reason := doc.Gate()
	if notes := strings.Join(doc.Notes(), "\n"); status != results.GatePassed || strings.Contains(notes, "cpu_time") {
		t.Errorf("the gate %s: %s\n%s", status, reason, notes)
	}
	cpuTime := v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: "cpu_time"}}
	doc = results.New("tcp", doc.Runs, []v1alpha1.ComparedMetric{{}, cpuTime}).WithDefaultLimit(0.03)
	// It has a row now, and so is no clue.
	if status, reason := doc.Gate(); status != results.GateWorse || len(cluesOf(doc)) > 0 {
		t.Errorf("the gate %s: %s, with the clues %v", status, reason, cluesOf(doc))
	}
}
