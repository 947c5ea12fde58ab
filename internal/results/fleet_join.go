package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// benchmarkAxis keeps the scenarios and variants of joined Benchmarks apart.
const benchmarkAxis = "benchmark"

// JoinFleets puts several everyNode Benchmarks side by side. Each keeps its own metrics and limits.
func JoinFleets(benchmarks []*Document) *Document {
	names := lo.Map(benchmarks, func(d *Document, _ int) string { return d.Name })
	joined := &Document{Version: Version, Name: strings.Join(names, ", "), Benchmarks: benchmarks}
	for _, d := range benchmarks {
		if d.defaultLimit != nil {
			joined.defaultLimit = d.defaultLimit
		}
		joined.Metrics = append(joined.Metrics, d.Metrics...)
		joined.Scenarios = append(joined.Scenarios, d.qualifiedScenarios(d.Scenarios)...)
		joined.MoreResults = append(joined.MoreResults, d.qualifiedScenarios(d.MoreResults)...)
		for _, r := range d.Runs {
			r.Benchmark = d.Name
			r.Scenario = d.qualified(r.Scenario).String()
			r.Variant = d.qualified(r.Variant).String()
			r.Baseline = d.qualified(r.Baseline).String()
			joined.Runs = append(joined.Runs, r)
		}
	}
	return joined
}

// qualified puts the Benchmark's name before that of a scenario or a variant.
func (d *Document) qualified(name string) variant.Key {
	return append(variant.Key{{Axis: benchmarkAxis, Value: d.Name}}, variant.Parse(name)...)
}

func (d *Document) qualifiedScenarios(scenarios []Scenario) []Scenario {
	return lo.Map(scenarios, func(s Scenario, _ int) Scenario {
		s.Key = d.qualified(s.Name)
		s.Name = s.Key.String()
		s.Variants = lo.Map(s.Variants, func(v Variant, _ int) Variant {
			v.Key = d.qualified(v.Name)
			v.Name = v.Key.String()
			return v
		})
		return s
	})
}

// Parts are the Benchmarks that JoinFleets joined, or else the document itself.
func (d *Document) Parts() []*Document {
	if len(d.Benchmarks) > 0 {
		return d.Benchmarks
	}
	return []*Document{d}
}

// MetricsFor returns those that the Benchmark of one of the document's runs compares.
func (d *Document) MetricsFor(r *RunRecord) []v1alpha1.ComparedMetric {
	for _, part := range d.Benchmarks {
		if part.Name == r.Benchmark {
			return part.Metrics
		}
	}
	return d.Metrics
}

// Combine joins files, oldest first. Fleets of different names stand side by side, unless they are parts of one fleet.
// Anything else is merged.
func Combine(documents []*Document) *Document {
	parts := lo.FlatMap(documents, func(d *Document, _ int) []*Document { return d.Parts() })
	byName := lo.PartitionBy(parts, func(d *Document) string { return d.Name })
	if len(byName) == 1 || !lo.EveryBy(documents, (*Document).IsFleet) || arePartsOfOneFleet(parts) {
		return Merge(documents)
	}
	return JoinFleets(lo.Map(byName, func(sameName []*Document, _ int) *Document { return Merge(sameName) }))
}

// arePartsOfOneFleet reports whether these are a user's own files, and no node is in two of them.
func arePartsOfOneFleet(documents []*Document) bool {
	var nodes []string
	for _, d := range documents {
		if slices.ContainsFunc(d.Runs, func(r RunRecord) bool { return r.Benchmark != "" || r.Hold.ID != "" }) {
			return false
		}
		nodes = append(nodes, Distinct(lo.ToSlicePtr(d.Runs), (*RunRecord).NodeNames)...)
	}
	return len(lo.FindDuplicates(nodes)) == 0
}

// applyToEach applies the view to joined Benchmarks. Each is compared with the earlier one of its name.
func (v View) applyToEach(benchmarks []*Document) (*Document, error) {
	viewed := slices.Clone(benchmarks)
	for i, d := range benchmarks {
		own := v
		if v.Earlier != nil {
			own.Earlier = lo.FindOrElse(v.Earlier.Parts(), nil, func(old *Document) bool { return old.Name == d.Name })
			if own.Earlier == nil {
				return nil, fmt.Errorf("the earlier results have no Benchmark named %q", d.Name)
			}
		}
		var err error
		if viewed[i], err = own.Apply(d); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
	}
	return JoinFleets(viewed), nil
}
