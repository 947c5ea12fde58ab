package trialcache

import (
	"crypto/sha256"
	"encoding/json"
	"math"

	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// sharedLayouts is enough for the Benchmarks that run at one time. A first list comes in the order of their names.
const sharedLayouts = 1000

// layout is a Trial's metrics without their numbers. Most Trials of a Benchmark have the same.
type layout struct {
	metrics []v1alpha1.Metric
}

// packedMetrics has a value and a resolution for each metric of the layout. NaN stands for no resolution.
type packedMetrics struct {
	layout              *layout
	values, resolutions []float64
}

// packer gives Trials with equal layouts one copy.
type packer struct {
	layouts *lru.Cache // a layout's SHA-256 to the *layout
}

func newPacker() packer { return packer{layouts: lru.New(sharedLayouts)} }

func (p packer) pack(metrics []v1alpha1.Metric) packedMetrics {
	packed := packedMetrics{values: make([]float64, len(metrics)), resolutions: make([]float64, len(metrics))}
	blank := make([]v1alpha1.Metric, len(metrics))
	for i, metric := range metrics {
		packed.values[i] = metric.Value
		packed.resolutions[i] = ptr.Deref(metric.Resolution, math.NaN())
		metric.Value = 0
		metric.Resolution = nil
		blank[i] = metric
	}
	packed.layout = p.share(&layout{metrics: blank})
	return packed
}

func (p packer) share(fresh *layout) *layout {
	encoded, _ := json.Marshal(fresh.metrics) // Only a number can fail, and all are 0.
	key := sha256.Sum256(encoded)
	if known, ok := p.layouts.Get(key); ok {
		return known.(*layout)
	}
	p.layouts.Add(key, fresh)
	return fresh
}

// unpack returns the metrics at these positions.
func (p packedMetrics) unpack(positions []int) []v1alpha1.Metric {
	metrics := make([]v1alpha1.Metric, len(positions))
	for i, position := range positions {
		metrics[i] = p.layout.metrics[position]
		metrics[i].Value = p.values[position]
		if !math.IsNaN(p.resolutions[position]) {
			metrics[i].Resolution = &p.resolutions[position]
		}
	}
	return metrics
}
