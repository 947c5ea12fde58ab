package agent_test

import (
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// BenchmarkClose times the closing read-back as the planner sees it, from the
// write that asks for it to the answer. The baseline is that write alone.
func BenchmarkClose(b *testing.B) {
	n := simulatedNode(b)
	var writes, closes []time.Duration
	for b.Loop() {
		for range 21 {
			n.ask(tuning)
			n.awaitPhase(v1alpha1.RunReady)
			object, err := n.get(b.Context())
			lab.Check(b, err)
			byName := client.MatchingFields{"metadata.name": n.name}
			watch, err := shared.Client.Watch(b.Context(), &v1alpha1.BenchNodeList{}, byName)
			lab.Check(b, err)
			object.Spec.Run.Ended = true
			start := time.Now()
			lab.Check(b, shared.Client.Update(b.Context(), object))
			writes = append(writes, time.Since(start))
			for event := range watch.ResultChan() {
				run := event.Object.(*v1alpha1.BenchNode).Status.Run
				if run.ID == object.Spec.Run.ID && run.Phase == v1alpha1.RunClosed {
					break
				}
			}
			closes = append(closes, time.Since(start))
			watch.Stop()
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(closes), "ms/close")
	b.ReportMetric(median(closes)/median(writes), "x-write")
}
