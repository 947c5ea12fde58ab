package parse

import (
	"encoding/json"
	"maps"
	"slices"
)

// k6JSONMetric is a metric of --summary-export, or of the data that a script's handleSummary gets.
type k6JSONMetric struct {
	values map[string]float64
	// crossed is set if one of the metric's thresholds failed.
	crossed bool
}

func (m *k6JSONMetric) UnmarshalJSON(text []byte) error {
	var handled struct {
		Values     map[string]float64
		Thresholds map[string]struct{ OK bool }
	}
	if hasKey(text, "values") {
		err := json.Unmarshal(text, &handled)
		m.values = handled.Values
		for _, threshold := range handled.Thresholds {
			m.crossed = m.crossed || !threshold.OK
		}
		return err
	}
	// The export has the values beside the thresholds, and true for a threshold that failed.
	var exported struct{ Thresholds map[string]bool }
	if err := json.Unmarshal(text, &exported); err != nil {
		return err
	}
	m.crossed = slices.Contains(slices.Collect(maps.Values(exported.Thresholds)), true)
	var fields map[string]json.RawMessage
	err := json.Unmarshal(text, &fields)
	m.values = map[string]float64{}
	for name, field := range fields {
		m.values[name] = number(string(field))
	}
	return err
}

func (m *k6JSONMetric) metric() k6Metric {
	metric := k6Metric{
		count:  m.values["count"],
		rate:   m.values["rate"],
		passes: m.values["passes"],
		fails:  m.values["fails"],
	}
	for _, name := range slices.Sorted(maps.Keys(m.values)) {
		metric.trend = append(metric.trend, k6Statistic{name: name, value: m.values[name], unit: "ms"})
	}
	return metric
}

func (p *k6) document(text []byte, out *output) error {
	var doc struct{ Metrics map[string]k6JSONMetric }
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	p.closeSummary(out)
	summary := k6Summary{}
	for _, name := range slices.Sorted(maps.Keys(doc.Metrics)) {
		metric := doc.Metrics[name]
		if metric.crossed {
			out.runFailed("a threshold on " + name + " was crossed")
		}
		summary[name] = metric.metric()
	}
	p.finish(summary, true, out)
	return nil
}
