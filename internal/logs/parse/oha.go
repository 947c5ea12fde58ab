package parse

import (
	"encoding/json"
	"maps"
	"slices"
)

var ohaTool = &tool{
	name:       "oha",
	detect:     heyStart,
	newParser:  func() parser { return &oha{hey: hey{readsOha: true}} },
	detectJSON: func(text []byte) bool { return hasKey(text, "successRate") && hasKey(text, "requestsPerSec") },
}

// ohaDeadline is oha's error for the requests that are under way when its time is up.
const ohaDeadline = "aborted due to deadline"

type oha struct{ hey }

func (p *oha) document(text []byte, out *output) error {
	var doc struct {
		Summary struct {
			Slowest, Fastest, Average, RequestsPerSec float64
		}
		LatencyPercentiles     map[string]float64
		StatusCodeDistribution map[string]float64
		ErrorDistribution      map[string]float64
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	run := &loadRun{rate: doc.Summary.RequestsPerSec, fromJSON: true}
	run.addLatency("max", doc.Summary.Slowest, seconds)
	run.addLatency("min", doc.Summary.Fastest, seconds)
	run.addLatency("mean", doc.Summary.Average, seconds)
	for _, percentile := range slices.Sorted(maps.Keys(doc.LatencyPercentiles)) {
		run.addLatency(percentile, doc.LatencyPercentiles[percentile], seconds)
	}
	for code, count := range doc.StatusCodeDistribution {
		run.countStatus(code, count)
	}
	delete(doc.ErrorDistribution, ohaDeadline)
	for _, count := range doc.ErrorDistribution {
		run.requests += count
		run.errors += count
	}
	p.keep(run, out)
	return nil
}
