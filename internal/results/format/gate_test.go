package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func named(name string) v1alpha1.ComparedMetric {
	return v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: name}}
}

func limited(name, loss string, low, high v1alpha1.Text) []v1alpha1.ComparedMetric {
	metric := named(name)
	metric.FailIfWorse, metric.Min, metric.Max = loss, low, high
	return []v1alpha1.ComparedMetric{metric}
}

func apply(t testing.TB, view results.View, doc *results.Document) *results.Document {
	t.Helper()
	doc, err := view.Apply(doc)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func written(t testing.TB, format string, doc *results.Document) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, doc, Options{AllMetrics: true}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// expectGate looks for each text in the gate's reason and in the table, and then the same in the Markdown.
func expectGate(t *testing.T, doc *results.Document, want results.GateStatus, says ...string) {
	t.Helper()
	got, reason := doc.Gate()
	table := written(t, "table", doc) + reason
	markdown := strings.ReplaceAll(written(t, "markdown", doc), `\`, "") + reason
	if got != want {
		t.Errorf("the gate's status is %d, want %d\n%s", got, want, table)
	}
	for _, text := range says {
		if !strings.Contains(table, text) || !strings.Contains(markdown, text) {
			t.Errorf("the table or the Markdown lacks %q:\n%s\n%s", text, table, markdown)
		}
	}
}

func TestGateOnFiles(t *testing.T) {
	const (
		timed   = "variant,block,value,unit"
		metrics = "variant,block,metric,value,unit"
		suite   = "benchmark,variant,block,value,unit"
	)
	twoMetrics := metrics + rows("old,#,tps,1000.#, new,#,tps,500.#, old,#,p99,10.0#,ms new,#,p99,10.0#,ms", 1, 6)
	slowTail := metrics + rows("old,#,tps,1000.#, new,#,tps,1000.#, old,#,p99,10.0#,ms new,#,p99,10.8#,ms", 1, 6)
	level := suite + rows("a,old,#,20.0#,ns a,new,#,20.0#,ns", 1, 6)
	scenarios := "scenario,variant,block,value" + rows("A,old,#,100.# A,new,#,100.#", 1, 6)
	oneBenchmark := suite + rows("a,main,#,20.0#,ns b,main,#,30.0#,ns", 1, 6)
	moreBenchmarks := oneBenchmark + rows("c,main,#,70.0#,ns", 1, 6)
	for name, tc := range map[string]struct {
		file, earlier string
		metrics       []v1alpha1.ComparedMetric
		want          results.GateStatus
		says          string
	}{
		"a time is better when lower": {
			file: timed + rows("old,#,100.#,ms new,#,130.#,ms", 1, 6), want: results.GateWorse, says: "lower is better",
		},
		"so is a time per operation": {
			file: timed + rows("old,#,100.#,ns/op new,#,130.#,ns/op", 1, 6), want: results.GateWorse, says: "+29.9%",
		},
		"units are converted": {
			file: timed + rows("old,#,900.#,ms new,#,1.800#,s", 1, 5) + "\nold,6,900.6,MS\nnew,6,1.8006,s",
			want: results.GateWorse, says: "+99.9%",
		},
		"the first of two metrics is worse": {
			file: twoMetrics, metrics: []v1alpha1.ComparedMetric{named("tps"), named("p99")},
			want: results.GateWorse, says: "in tps: -50.0%",
		},
		"the second of two metrics is worse": {
			file: twoMetrics, metrics: []v1alpha1.ComparedMetric{named("p99"), named("tps")},
			want: results.GateWorse, says: "in tps: -50.0%",
		},
		"a metric that is not gated gets a note": {
			file: slowTail, want: results.GatePassed, says: "p99 is not gated, and new is worse in it: +8.0%",
		},
		"a metric keeps its own wider limit": {
			file: slowTail, metrics: append(limited("p99", "10%", "", ""), named("tps")),
			want: results.GatePassed, says: "(10.0%, 3.0%)",
		},
		"a metric breaks its own limit": {
			file: slowTail, metrics: limited("p99", "5%", "", ""), want: results.GateWorse, says: "more than 5.0%",
		},
		"above a maximum": {
			file: slowTail, metrics: limited("p99", "10%", "", "10.5ms"),
			want: results.GateWorse, says: "above the maximum of 10.5 ms",
		},
		"below a minimum": {
			file: slowTail, metrics: limited("tps", "", "2000", ""), want: results.GateWorse, says: "below the minimum",
		},
		"a limit in another unit": {
			file: slowTail, metrics: limited("p99", "10%", "", "5MiB"), want: results.GateBroken, says: `is in "bytes"`,
		},
		"each benchmark of a suite": {
			file: level + rows("b,old,#,500.#,ns b,new,#,1000.#,ns", 1, 6),
			want: results.GateWorse, says: "in value{benchmark=b}: +99.9%",
		},
		"a result of the variant only": {
			file: level + rows("b,new,#,500.#,ns", 1, 6), want: results.GatePassed, says: "the baseline does not have",
		},
		"a result of the baseline only": {
			file: level + rows("b,old,#,500.#,ns", 1, 6), want: results.GateBroken, says: "no longer has the result",
		},
		"a result that is new since the earlier file": {
			file: moreBenchmarks, earlier: oneBenchmark, want: results.GatePassed, says: "the baseline does not have",
		},
		"a result that has gone since the earlier file": {
			file: oneBenchmark, earlier: moreBenchmarks, want: results.GateBroken, says: "no longer has the result",
		},
		"a scenario of the baseline only": {
			file: scenarios + rows("B,old,#,50.#", 1, 6), want: results.GateBroken, says: "new has no runs at B, though old has",
		},
		"a scenario of the variant only": {
			file: scenarios + rows("B,new,#,50.#", 1, 6), want: results.GatePassed, says: "not compared: old has no runs at B",
		},
		"a scenario without a gated metric": {
			file: "scenario," + metrics + rows("A,old,#,t,9.0#, A,new,#,t,9.0#, A,old,#,p,9.0#, A,new,#,p,9.0#, "+
				"B,old,#,t,9.0#, B,new,#,t,9.0#,", 1, 6),
			metrics: []v1alpha1.ComparedMetric{named("t"), named("p")},
			want:    results.GateBroken, says: "no run at B has the metric p",
		},
		"the only benchmark is another one": {
			file: suite + rows("a,old,#,20.0#,ns b,new,#,20.0#,ns", 1, 6), want: results.GateBroken, says: "another benchmark",
		},
		"an unknown column hides a suite": {
			file: "op,variant,block,value" + rows("a,old,#,100.# a,new,#,100.# b,old,#,20.# b,new,#,10.# "+
				"c,old,#,300.# c,new,#,300.#", 1, 6),
			want: results.GateBroken, says: `the column "op" seems to tell different benchmarks apart`,
		},
		"an unknown column follows the blocks": {
			file: "host,variant,block,value" + rows("a,old,a#,100.# a,new,a#,100.# b,old,b#,120.# b,new,b#,120.#", 1, 6),
			want: results.GatePassed, says: "these columns of the CSV file are ignored: host",
		},
		"an unknown column hides a suite in few blocks": {
			file: "op,variant,block,value" + rows("a,old,#,100.# a,new,#,100.# b,old,#,20.# b,new,#,10.# "+
				"c,old,#,300.# c,new,#,300.#", 1, 3),
			want: results.GateBroken, says: `the column "op" seems`,
		},
		"an unknown column hides a suite with blocks of its own": {
			file: "op,variant,block,value" + rows("a,old,a#,100.# a,new,a#,100.#", 1, 30) + rows("b,old,b#,20.# b,new,b#,10.#", 1, 5),
			want: results.GateBroken, says: `the column "op" seems`,
		},
		"each run has one benchmark, and one is slower": {
			file: suite + rows("a,old,a#,20.0#,ns a,new,a#,20.0#,ns", 1, 30) + rows("b,old,b#,50.0#,ns b,new,b#,99.0#,ns", 1, 6),
			want: results.GateWorse, says: "in value{benchmark=b}",
		},
		"each run has one benchmark, and none is slower": {
			file: suite + rows("a,old,a#,20.0#,ns a,new,a#,20.0#,ns b,old,b#,50.0#,ns b,new,b#,50.0#,ns", 1, 6),
			want: results.GatePassed, says: "in 2 results",
		},
		"a direction holds for its own unit only": {
			file: suite + ",better" + rows("a,old,#,5.00#,cycles,lower a,new,#,5.00#,cycles,lower "+
				"b,old,#,100.#,ops/s, b,new,#,50.#,ops/s,", 1, 6),
			want: results.GateWorse, says: "in value{benchmark=b}: -49.8%",
		},
		"a benchmark without the first metric": {
			file: "benchmark," + metrics + rows("a,old,#,time,5.00#,s a,new,#,time,5.00#,s b,old,#,tps,90.#, b,new,#,tps,30.#,", 1, 6),
			want: results.GateWorse, says: "in tps{benchmark=b}",
		},
		"a time per operation in the first release's CSV": {
			file: timed + ",better,hold" + rows("old,#,100.#,ns/op,higher,h# new,#,200.#,ns/op,higher,h#", 1, 6),
			want: results.GateWorse, says: "lower is better",
		},
		"errors are better when lower": {
			file: metrics + rows("old,#,errors,0, new,#,errors,5#,", 1, 6), want: results.GateWorse, says: "up from zero",
		},
		"whole seconds cannot show 3%": {
			file: timed + rows("old,#,10,s new,#,10,s", 1, 9), want: results.GateUnclear, says: "too few digits",
		},
		"hundredths can": {
			file: timed + rows("old,#,10.00,s new,#,10.00,s", 1, 9), want: results.GatePassed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			view := results.View{Metrics: tc.metrics, FailIfWorse: new(0.03)}
			if tc.earlier != "" {
				view.Earlier = read(t, tc.earlier)
			}
			expectGate(t, apply(t, view, read(t, tc.file)), tc.want, tc.says)
		})
	}
}

func TestGateOnTrials(t *testing.T) {
	inBlock := func(block int32, change func(*v1alpha1.Trial)) func(*v1alpha1.Trial) {
		return func(t *v1alpha1.Trial) {
			if t.Spec.Block == block {
				change(t)
			}
		}
	}
	for name, tc := range map[string]struct {
		change func(*v1alpha1.Trial)
		want   results.GateStatus
		says   string
	}{
		"a tag moved": {
			inBlock(5, func(t *v1alpha1.Trial) { t.Status.Containers[0].ImageID = "iperf3@sha256:9876" }),
			results.GateBroken, "left out: 5 runs of the variant, whose images have other digests",
		},
		"two builds have one image": {
			func(t *v1alpha1.Trial) { t.Spec.Build = t.Spec.Variant },
			results.GatePassed, "these builds ran the same image, sha256:0123abcd: old; new",
		},
		"each build has its image": {
			func(t *v1alpha1.Trial) {
				t.Spec.Build = t.Spec.Variant
				t.Status.Containers[0].ImageID += t.Spec.Variant
			},
			results.GatePassed, "build new ran the image sha256:0123abcdnew",
		},
		"no agent": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Nodes[0].Noise = nil }),
			results.GatePassed, "noise was not checked in 2 of 12 runs",
		},
		"settings that nothing read back": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Nodes[0].SettingsUnverified = true }),
			results.GatePassed, "the settings were not verified in 2 of 12 runs",
		},
		"skipped settings": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Nodes[0].SkippedSettings = []string{"cpu.boost", "cpu.governor"} }),
			results.GatePassed, "without the optional settings that its node lacks: cpu.boost, cpu.governor",
		},
		"a rounded setting": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Nodes[0].SettingWarnings = []string{"the kernel rounded x"} }),
			results.GatePassed, "the kernel rounded x",
		},
		"a busy machine around the node": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Nodes[0].Noise = &v1alpha1.Noise{OutsideCores: 2} }),
			results.GatePassed, "up to 2.0 cores were in use outside them",
		},
		"a block's setup failed": {
			inBlock(0, func(t *v1alpha1.Trial) {
				t.Spec.Purpose = v1alpha1.PurposeSetup
				t.Status = v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeFailed, Message: "no disk"}
			}),
			results.GatePassed, "1 block got no further than the setup (no disk)",
		},
		"much work on the benchmark's behalf": {
			func(t *v1alpha1.Trial) { t.Status.Nodes[0].Noise = &v1alpha1.Noise{HelperCores: 2} },
			results.GatePassed, "up to 2.0 cores outside the pods were put down to the benchmark",
		},
		"a pod outlasted its workload": {
			inBlock(0, func(t *v1alpha1.Trial) { t.Status.Reason = v1alpha1.ReasonLogsLeftOut }),
			results.GatePassed, "in 2 of 12 runs, the logs of pods that went on",
		},
		"two zones": {
			func(t *v1alpha1.Trial) { t.Status.Nodes[0].Zone = []string{"east", "west"}[t.Spec.Block%2] },
			results.GatePassed, "mix runs from different zones (east; west): new; old",
		},
		"a gated metric was cut": {
			func(t *v1alpha1.Trial) { t.Status.OmittedMetrics = []string{"throughput"} },
			results.GateBroken, "some results of throughput did not fit",
		},
		"another metric was cut": {
			func(t *v1alpha1.Trial) { t.Status.OmittedMetrics = []string{"allocated"} },
			results.GatePassed, "were left out: allocated",
		},
		"the last runs fell back to their duration": {
			inBlock(5, func(t *v1alpha1.Trial) {
				t.Status.Parser = "none"
				t.Status.Metrics = []v1alpha1.Metric{{Name: "duration", Value: 7, Unit: "s", Better: v1alpha1.Lower}}
			}),
			results.GatePassed, "throughput, higher is better",
		},
		"one node times its runs in whole seconds": {
			func(t *v1alpha1.Trial) {
				resolution := map[bool]float64{true: 1, false: 0.01}[t.Spec.Block == 0]
				t.Status.Parser = "none"
				t.Status.Metrics = []v1alpha1.Metric{
					{Name: "duration", Value: 10, Unit: "s", Better: v1alpha1.Lower, Resolution: &resolution},
				}
			},
			results.GateUnclear, "too few digits",
		},
		"the first repeat in each log is an outlier": {
			func(t *v1alpha1.Trial) {
				repeats := slices.Repeat(t.Status.Metrics[:1], 3)
				for i := range repeats {
					repeats[i].Labels = map[string]string{"run": fmt.Sprint(i + 1)}
					if i > 0 && t.Spec.Variant == "new" {
						repeats[i].Value /= 2
					}
				}
				t.Status.Metrics = repeats
			},
			results.GateWorse, "-50.0%",
		},
	} {
		t.Run(name, func(t *testing.T) {
			trials := slices.Concat(
				resultstest.Trials("old", "old", resultstest.Speeds...),
				resultstest.Trials("new", "old", resultstest.Scaled(1, 0.001)...))
			doc := results.FromTrials("tcp", resultstest.With(trials, tc.change))
			expectGate(t, doc.WithDefaultLimit(0.03), tc.want, tc.says)
		})
	}
}

func TestSavedChoicesSurvive(t *testing.T) {
	doubled := read(t, "variant,block,metric,value"+rows("old,#,score,100.# new,#,score,200.#", 1, 6))
	minimized := written(t, "json", apply(t, results.View{Minimize: true}, doubled))
	gated := apply(t, results.View{Metrics: limited("score", "5%", "", "")}, read(t, minimized))
	expectGate(t, gated, results.GateWorse, "lower is better")

	later := "scenario,variant,block,metric,value" + rows("B,old,#,score,100.# B,new,#,score,100.#", 1, 6)
	expectGate(t, read(t, written(t, "json", gated), later), results.GateWorse, "by more than 5.0%")
}

func TestAGateGivesOneFigureOfMoreRuns(t *testing.T) {
	doc := resultstest.Versus(resultstest.Trials("new", "old", resultstest.Scaled(0.995, 0.012)...)).WithDefaultLimit(0.03)
	status, reason := doc.Gate()
	comment := written(t, "markdown", doc) + reason
	if status != results.GateUnclear || strings.Count(comment, "more run") != 1 {
		t.Errorf("the gate's status is %d:\n%s", status, comment)
	}
}

func TestJoinedNightsAreComparedWithTheOldest(t *testing.T) {
	var nights []string
	for i, ratio := range []float64{1, 0.5} {
		build := fmt.Sprint("build=", i)
		trials := resultstest.With(resultstest.Trials(build, build, resultstest.Scaled(ratio, 0)...), func(t *v1alpha1.Trial) {
			t.Status.Hold.ID += build
		})
		nights = append(nights, written(t, "json", results.FromTrials("nightly", trials)))
	}
	expectGate(t, read(t, nights...).WithDefaultLimit(0.03), results.GateWorse, "build=1 is worse than build=0", "-50.0%")
}

func TestASuiteOfAThousandResults(t *testing.T) {
	file := strings.Builder{}
	file.WriteString("benchmark,variant,block,metric,value,unit")
	for i := range 1000 {
		after := map[int]string{700: "200", 900: "130"}[i]
		file.WriteString(rows(fmt.Sprintf("B%d,old,#,time,100.#,ns B%[1]d,new,#,time,%s.#,ns", i, cmp.Or(after, "100")), 1, 8))
	}
	doc := read(t, file.String()).WithDefaultLimit(0.05)
	expectGate(t, doc, results.GateWorse, "not shown: 998 results with no clear change")

	lines := strings.Split(written(t, "table", doc), "\n")
	worstFirst := strings.HasPrefix(lines[2], "time{benchmark=B700}") && strings.HasPrefix(lines[3], "time{benchmark=B900}")
	if !worstFirst || len(lines) > 10 {
		t.Errorf("the table is\n%s", strings.Join(lines, "\n"))
	}
	if got := strings.Count(written(t, "go", doc), "\nBenchmark"); got != 16000 {
		t.Errorf("-o go has %d lines of results, want one for each of the 16,000 values", got)
	}
	collector := prometheus.CollectorFunc(func(ch chan<- prometheus.Metric) { CollectSeries(ch, "team", doc) })
	series, err := testutil.CollectAndFormat(collector, expfmt.TypeTextPlain, "quietbench_comparison_verdict")
	if want := `result="time{benchmark=B900}",variant="new",verdict="worse"} 1`; !strings.Contains(string(series), want) {
		t.Errorf("no series has %s: %v", want, err)
	}
}
