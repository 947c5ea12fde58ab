package results

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// View says what to compare with what, and what to gate. The zero value changes nothing.
type View struct {
	// Metrics replace those of the document, except that a metric which has limits stays gated.
	Metrics []v1alpha1.ComparedMetric
	// Minimize makes lower values better, for all metrics that are compared.
	Minimize bool
	// Baseline names the variant to compare with. See Document.WithBaseline.
	Baseline string
	// Earlier are results to compare each variant with, in place of a baseline. See Document.Against.
	Earlier *Document
	// FailIfWorse is the limit of each metric that has none of its own: 0.03 for 3 %.
	FailIfWorse *float64
}

// Apply analyses a document's runs again, as the view asks.
func (v View) Apply(doc *Document) (_ *Document, err error) {
	if len(doc.Benchmarks) > 0 {
		return v.applyToEach(doc.Benchmarks)
	}
	if err := doc.checkHas(v.Metrics); err != nil {
		return nil, err
	}
	history := doc.History
	if len(v.Metrics) > 0 || v.Minimize {
		doc = New(doc.Name, doc.Runs, v.metricsFor(doc))
	}
	switch {
	case v.Baseline != "":
		doc, err = doc.WithBaseline(v.Baseline)
	case v.Earlier != nil:
		doc, err = doc.Against(v.Earlier)
	}
	if err != nil {
		return nil, err
	}
	doc.History = history
	if v.FailIfWorse == nil {
		return doc, nil
	}
	return doc.WithDefaultLimit(*v.FailIfWorse), nil
}

func (v View) metricsFor(doc *Document) []v1alpha1.ComparedMetric {
	metrics := slices.Clone(v.Metrics)
	if len(metrics) == 0 {
		metrics = slices.Clone(doc.Metrics)
	}
	for i, metric := range metrics {
		switch own, isKnown := doc.directionOf(metric.Name); {
		case v.Minimize:
			metrics[i].Better = v1alpha1.Lower
		case isKnown && metric.Better == "":
			metrics[i].Better = own
		}
	}
	for _, metric := range doc.Metrics {
		if len(v.Metrics) > 0 && hasLimits(metric) {
			metrics = append(metrics, metric)
		}
	}
	return metrics
}

// directionOf returns the direction that the Benchmark gives a metric, if it gives one.
func (d *Document) directionOf(name string) (v1alpha1.Direction, bool) {
	isHeadline := slices.ContainsFunc(d.Scenarios, func(s Scenario) bool { return s.Metric == name })
	metric, found := lo.Find(d.Metrics, func(m v1alpha1.ComparedMetric) bool {
		meansIt := m.Name == name || m.Name == "" && isHeadline
		return meansIt && m.Better != ""
	})
	return metric.Better, found
}
