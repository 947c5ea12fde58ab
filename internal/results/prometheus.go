package results

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// These bound the series of one benchmark. No label names a run, a node or a time.
const (
	maxExportedVariants = 200
	maxLabelLength      = 128
)

var (
	variantLabels = []string{"namespace", "benchmark", "variant"}

	medianDesc = prometheus.NewDesc("quietbench_result_median",
		"Median of a variant's runs, in the unit that the label names.", append(variantLabels[:3:3], "metric", "unit"), nil)
	runsDesc = prometheus.NewDesc("quietbench_result_runs",
		"Runs of a variant that count.", variantLabels, nil)
	ratioDesc = prometheus.NewDesc("quietbench_result_ratio",
		"A variant's value divided by its baseline's: the estimate, and the low and high ends of its interval.", append(variantLabels[:3:3], "bound"), nil)
	omittedDesc = prometheus.NewDesc("quietbench_result_omitted_variants",
		"Variants of a benchmark that have no series, because it has too many.", variantLabels[:2], nil)
)

// Describe is the results' part of a prometheus.Collector's Describe.
func Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{medianDesc, runsDesc, ratioDesc, omittedDesc} {
		descs <- desc
	}
}

// Collect is one benchmark's part of a prometheus.Collector's Collect.
func (d *Document) Collect(namespace string, metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value *float64, labels ...string) {
		if value == nil {
			return
		}
		labels = append([]string{namespace, d.Name}, labels...)
		for i := range labels {
			labels[i] = boundedLabel(labels[i])
		}
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, *value, labels...)
	}
	exported, omitted := map[string]bool{}, 0.0
	for _, s := range d.Scenarios {
		for _, v := range s.Variants {
			// A repeated series would fail the whole scrape.
			if exported[v.Name] || len(exported) == maxExportedVariants {
				omitted++
				continue
			}
			exported[v.Name] = true
			gauge(runsDesc, new(float64(v.Runs)), v.Name)
			gauge(medianDesc, v.Median, v.Name, s.Metric, s.Unit)
			if c := v.Comparison; c != nil && c.Low != nil {
				gauge(ratioDesc, c.Ratio, v.Name, "estimate")
				gauge(ratioDesc, c.Low, v.Name, "low")
				gauge(ratioDesc, c.High, v.Name, "high")
			}
		}
	}
	gauge(omittedDesc, &omitted)
}

// boundedLabel shortens a long value, and keeps it distinct by a hash.
func boundedLabel(value string) string {
	if len(value) > maxLabelLength {
		sum := sha256.Sum256([]byte(value))
		value = fmt.Sprintf("%s~%x", value[:maxLabelLength-17], sum[:8])
	}
	return strings.ToValidUTF8(value, "?")
}
