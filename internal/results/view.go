package results

import "github.com/quietbench/quietbench/pkg/api/v1alpha1"

// View says what to compare with what. The zero value changes nothing.
type View struct {
	// Metric replaces the document's own, unless it is nil.
	Metric *v1alpha1.MetricSelector
	// Minimize makes lower values better.
	Minimize bool
	// Baseline names the variant to compare with. See Document.WithBaseline.
	Baseline string
	// Earlier are results to compare each variant with, in place of a baseline. See Document.Against.
	Earlier *Document
}

// Apply analyses a document's runs again, as the view asks.
func (v View) Apply(doc *Document) (*Document, error) {
	if v.Metric != nil || v.Minimize {
		var err error
		if doc, err = doc.WithMetric(v.metricFor(doc)); err != nil {
			return nil, err
		}
	}
	switch {
	case v.Baseline != "":
		return doc.WithBaseline(v.Baseline)
	case v.Earlier != nil:
		return doc.Against(v.Earlier)
	}
	return doc, nil
}

func (v View) metricFor(doc *Document) v1alpha1.MetricSelector {
	metric := doc.Metric
	if v.Metric != nil {
		metric = *v.Metric
	}
	if v.Minimize {
		metric.Better = v1alpha1.Lower
	}
	return metric
}
