package kernel

import (
	"context"
	"fmt"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func testUsage(n node) {
	n.test("amounts", testAmounts)
	n.test("clues", testClues)
}

// The container uses known amounts just before it ends and its cgroup goes. Its traffic goes to the node's bridge.
func testAmounts(n node) {
	const script = "sleep 1; ping -q -c 20 -i 0.01 -s 50000 $(ip route | awk '/via/ {print $3; exit}'); " +
		"dd if=/dev/zero of=/tmp/data bs=1M count=8 conv=fsync; dd if=/tmp/data of=/dev/null bs=1M iflag=direct; " +
		"dd if=/dev/zero of=/dev/null bs=64M count=1"
	status := n.awaitOutcome(n.start(workload{script: script}), v1alpha1.OutcomeSucceeded)
	n.Logf("  all metrics: %s", asJSON(status.Metrics))
	metrics := lo.KeyBy(status.Metrics, results.MetricID)
	const mebibyte = 1 << 20
	for id, want := range map[string]struct{ least, most float64 }{
		"cpu_time{container=main,pod=main}":          {least: 0.01, most: 2},
		"user_time{container=main,pod=main}":         {least: 0, most: 1},
		"system_time{container=main,pod=main}":       {least: 0.01, most: 2},
		"cpu_wait{container=main,pod=main}":          {least: 0, most: 2},
		"throttled_periods{container=main,pod=main}": {least: 0, most: 0},
		"memory_peak{container=main,pod=main}":       {least: 64 * mebibyte, most: 96 * mebibyte},
		"page_faults{container=main,pod=main}":       {least: 100, most: 30000},
		"disk_read{container=main,pod=main}":         {least: 8 * mebibyte, most: 15 * mebibyte},
		"disk_written{container=main,pod=main}":      {least: 8 * mebibyte, most: 9 * mebibyte},
		"network_received{pod=main}":                 {least: 1e6, most: 1.1e6},
		"network_sent{pod=main}":                     {least: 1e6, most: 1.1e6},
	} {
		metric, found := metrics[id]
		if !found || metric.Value < want.least || metric.Value > want.most {
			n.Errorf("%s is %s, want %v to %v", id, asJSON(metric), want.least, want.most)
		}
	}
}

func testClues(n node) {
	benchmark := n.ServerBuilds(n.objectName(), 300)
	n.Create(benchmark)
	n.Cleanup(func() { n.Must(n.Client.Delete(context.Background(), benchmark)) })
	// All trials together can take longer than one wait allows.
	for !meta.IsStatusConditionTrue(benchmark.Status.Conditions, v1alpha1.ConditionFinished) {
		n.awaitProgress(benchmark)
	}
	if missing := n.MissingClues(benchmark); len(missing) > 0 {
		n.Errorf("there are no clues for %q", missing)
	}
}

// awaitProgress waits until one more trial has ended, or the Benchmark has.
func (n node) awaitProgress(benchmark *v1alpha1.Benchmark) {
	n.Helper()
	before := benchmark.Status.Trials.Finished()
	n.eventually(func() error {
		n.Must(n.Refresh(benchmark))
		finished := meta.IsStatusConditionTrue(benchmark.Status.Conditions, v1alpha1.ConditionFinished)
		if !finished && benchmark.Status.Trials.Finished() == before {
			return fmt.Errorf("no further trial has ended: %s", benchmark.Status.Message)
		}
		return nil
	})
	n.Logf("trials: %s", asJSON(benchmark.Status.Trials))
}
