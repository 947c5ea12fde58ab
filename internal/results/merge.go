package results

import "slices"

// Merge joins documents, oldest first. A run that is in several counts once.
func Merge(documents []*Document) *Document {
	newest := map[sighting]int{}
	for i, d := range documents {
		for j := range d.Runs {
			newest[d.Runs[j].sighting()] = i
		}
	}
	var runs []Run
	var next int32
	for i, d := range documents {
		// Each plan counts its variants from 0. A later one's must sort after those before it.
		offset := next
		for _, r := range d.Runs {
			if r.Name == "" || newest[r.sighting()] == i {
				r.Index += offset
				runs, next = append(runs, r), max(next, r.Index+1)
			}
		}
	}
	fillBaselines(runs)
	last := documents[len(documents)-1]
	return New(last.Name, runs, last.Metric)
}

// sighting recognizes a run in another file. Without a hold, its identity may
// be that of another day's run, so the value must match too.
type sighting struct {
	identity
	value float64
}

func (r *Run) sighting() sighting {
	s := sighting{identity: r.identity()}
	if r.Hold.ID == "" && len(r.Metrics) > 0 {
		s.value = r.Metrics[0].Value
	}
	return s
}

// fillBaselines gives the runs that name no baseline the one that others of
// their scenario name, or else that of its variants which comes first among all runs.
func fillBaselines(runs []Run) {
	firstRun, baselines := map[string]int{}, map[string]string{}
	for i := range slices.Backward(runs) {
		firstRun[runs[i].Variant] = i
	}
	for i := range runs {
		r := &runs[i]
		if chosen, ok := baselines[r.Scenario]; !ok || firstRun[r.Variant] < firstRun[chosen] {
			baselines[r.Scenario] = r.Variant
		}
	}
	for i := range runs {
		if r := &runs[i]; !r.baselineOpen {
			baselines[r.Scenario] = r.Baseline
		}
	}
	for i := range runs {
		if r := &runs[i]; r.baselineOpen {
			r.Baseline = baselines[r.Scenario]
		}
	}
}
