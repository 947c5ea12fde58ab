// Package resultstest builds Trials for the tests of what reads them.
package resultstest

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Trials returns a variant's successful runs of the Benchmark "tcp": a block
// for each value, going round five nodes.
func Trials(variant, baseline string, values ...float64) []v1alpha1.Trial {
	var trials []v1alpha1.Trial
	for block, value := range values {
		start := time.Date(2026, time.March, 2, 9, 3*block, 0, 0, time.UTC)
		node := fmt.Sprint("node-", block%5)
		trials = append(trials, v1alpha1.Trial{
			ObjectMeta: metav1.ObjectMeta{
				Name: fmt.Sprintf("tcp-%x-%d", crc32.ChecksumIEEE([]byte(variant)), block), Namespace: "default",
				Labels: map[string]string{v1alpha1.LabelBenchmark: "tcp"},
			},
			Spec: v1alpha1.TrialSpec{
				Benchmark: "tcp", Variant: variant, Baseline: baseline, Profile: v1alpha1.DefaultProfile,
				Block: int32(block), Purpose: v1alpha1.PurposeMeasure,
			},
			Status: v1alpha1.TrialStatus{
				Outcome: v1alpha1.OutcomeSucceeded, Parser: "iperf3",
				StartTime: new(metav1.NewMicroTime(start)), EndTime: new(metav1.NewMicroTime(start.Add(time.Minute))),
				Hold: v1alpha1.HoldReference{ID: fmt.Sprint("hold-", block), Expires: metav1.NewTime(start.Add(time.Hour))},
				Metrics: []v1alpha1.Metric{
					{Name: "throughput", Value: value, Unit: "bit/s", Better: v1alpha1.Higher},
					{Name: "latency", Value: 1 / value, Unit: "s", Better: v1alpha1.Lower, Labels: map[string]string{"size": "8"}},
				},
				Nodes: []v1alpha1.NodeRecord{{
					Name: node, Kernel: "6.1.0", Machine: v1alpha1.Machine{CPUModel: "Test CPU", Governor: "performance"},
					Noise: &v1alpha1.Noise{ForeignCPUPercent: 0.4},
				}},
				Containers: []v1alpha1.ContainerRecord{{
					Name: "client", Node: node, Image: "iperf3", ImageID: "iperf3@sha256:0123abcd", QOSClass: "BestEffort",
				}},
			},
		})
	}
	return trials
}

// With changes each of the Trials, and returns them.
func With(trials []v1alpha1.Trial, change func(*v1alpha1.Trial)) []v1alpha1.Trial {
	for i := range trials {
		change(&trials[i])
	}
	return trials
}

// Speeds are a baseline's values. They differ far more from block to block than the variants do.
var Speeds = []float64{100, 120, 80, 110, 90, 105}

// Scaled returns Speeds times a ratio, with a noise that is symmetric about it.
func Scaled(ratio, noise float64) []float64 {
	values := slices.Clone(Speeds)
	for i, offset := range []float64{-3, -2, -1, 1, 2, 3} {
		values[i] *= ratio * math.Exp(noise*offset)
	}
	return values
}

// Versus compares Trials with the baseline "old", whose values are Speeds.
func Versus(contender []v1alpha1.Trial, more ...v1alpha1.Trial) *results.Document {
	return results.FromTrials("tcp", slices.Concat(Trials("old", "old", Speeds...), contender, more))
}
