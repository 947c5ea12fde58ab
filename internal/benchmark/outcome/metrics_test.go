package outcome

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// goSuite is the log of Go benchmarks with three metrics each. The times of a benchmark's repeats are 1, 2, 3… seconds.
func goSuite(benchmarks, repeats int) *strings.Reader {
	var log strings.Builder
	log.WriteString("goos: linux\ngoarch: amd64\npkg: example.com/suite\n")
	for i := range benchmarks {
		for repeat := range repeats {
			fmt.Fprintf(&log, "BenchmarkCase%d-8 100 %d000000000 ns/op 16 B/op 1 allocs/op\n", i, repeat+1)
		}
	}
	log.WriteString("PASS\nok  \texample.com/suite\t1.0s\n")
	return strings.NewReader(log.String())
}

func TestASuiteOfAThousandFits(t *testing.T) {
	for repeats, wantTime := range map[int]float64{1: 1, 5: 3} {
		parsed, err := meshed(t).ParseLog(goSuite(1000, repeats), nil)
		if err != nil || len(parsed.Metrics) != 3000 || len(parsed.Omitted) > 0 {
			t.Fatalf("with %d repeats, %d metrics are kept and %v are cut (%v)", repeats, len(parsed.Metrics), parsed.Omitted, err)
		}
		if got := parsed.Metrics[0].Value; got != wantTime {
			t.Errorf("with %d repeats, the first time is %v, want %v", repeats, got, wantTime)
		}
	}
}

func TestWhatIsComparedIsCutLastAndWhatIsCutIsNamed(t *testing.T) {
	observed := meshed(t)
	small, err := observed.ParseLog(goSuite(1, 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	names := namesOf(small.Metrics)
	observed.Plan.Benchmark.Spec.Metrics = *decode[[]v1alpha1.ComparedMetric](t,
		fmt.Sprintf("[{name: %s}, {name: %s}]", names[2], names[0]))
	parsed, err := observed.ParseLog(goSuite(2000, 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	counts := lo.CountValuesBy(parsed.Metrics, func(m v1alpha1.Metric) string { return m.Name })
	if counts[names[0]] != 2000 || counts[names[2]] != 2000 || parsed.Metrics[0].Name != names[2] {
		t.Errorf("kept are %v, and first is %s", counts, parsed.Metrics[0].Name)
	}
	status := observed.FinalStatus(*observed.Termination(), parsed)
	if !slices.Equal(status.OmittedMetrics, names[1:2]) {
		t.Errorf("%v are named as cut, want %s", status.OmittedMetrics, names[1])
	}
}

func TestLongLabelsDoNotMakeATrialTooLarge(t *testing.T) {
	var metrics []v1alpha1.Metric
	for i := range 1000 {
		labels := map[string]string{"case": strings.Repeat("x", 2000)}
		metrics = append(metrics, v1alpha1.Metric{Name: fmt.Sprint("m", i), Labels: labels})
	}
	kept, omitted := fit(metrics, []v1alpha1.MetricSelector{{}}, nil)
	encoded, err := json.Marshal(kept)
	if err != nil || len(kept) == 0 || len(encoded) > 1<<20 {
		t.Fatalf("%d metrics take %d bytes (%v)", len(kept), len(encoded), err)
	}
	if want := fmt.Sprint(1000-len(kept)-99, " more"); len(omitted) != maxOmitted || omitted[99] != want {
		t.Errorf("named as cut are %v, want 99 and then %q", omitted, want)
	}
}

func TestARunDoesNotFallBackToItsDurationBesideRealMetrics(t *testing.T) {
	for parser, wantError := range map[string]bool{"sysbench": true, "none": false} {
		observed := meshed(t)
		other := observed.Plan.Preview(observed.Plan.Variants[0])
		other.Status = v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeSucceeded, Parser: parser}
		parsed, err := observed.ParseLog(strings.NewReader("usage: tool\n"), []*v1alpha1.Trial{other})
		if (err != nil) != wantError || (len(parsed.Metrics) == 0) != wantError {
			t.Errorf("beside a run read by %s, the metrics are %v (%v)", parser, parsed.Metrics, err)
		}
	}
}

func TestDuration(t *testing.T) {
	measure := func(length time.Duration) func(*Observation) {
		return func(o *Observation) {
			o.Pods[0].Status.ContainerStatuses[0].ContainerID = "containerd://id"
			o.Nodes[0].Bench.Status.Run.Phase = v1alpha1.RunClosed
			o.Nodes[0].Bench.Status.Run.Containers = []v1alpha1.ContainerTimes{{
				ID: "id", Start: metav1.NewMicroTime(o.Now), End: metav1.NewMicroTime(o.Now.Add(length)), Resolution: 0.25,
			}}
		}
	}
	for name, c := range map[string]struct {
		change func(*Observation)
		want   string
	}{
		"from the pod's status":     {change: func(*Observation) {}, want: "42 ± 1"},
		"from the agent":            {change: measure(42500 * time.Millisecond), want: "42.5 ± 0.25"},
		"from an agent that is off": {change: measure(50 * time.Second), want: "42 ± 1"},
		"within one second": {
			change: func(o *Observation) {
				ended := o.Pods[0].Status.ContainerStatuses[0].State.Terminated
				ended.FinishedAt = ended.StartedAt
			},
			want: "0.5 ± 1",
		},
		"of a container that has not ended": {
			change: func(o *Observation) { o.Pods[0].Status.ContainerStatuses[0].State.Terminated = nil },
			want:   "none",
		},
	} {
		observed := meshed(t)
		c.change(observed)
		got := "none"
		if parsed, err := observed.ParseLog(strings.NewReader(""), nil); err == nil {
			got = fmt.Sprint(parsed.Metrics[0].Value, " ± ", *parsed.Metrics[0].Resolution)
		}
		if got != c.want {
			t.Errorf("the duration %s is %s, want %s", name, got, c.want)
		}
	}
}
