package format

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/quietbench/quietbench/internal/results"
)

// These bound the series of one benchmark. No label names a run, a node or a time.
const (
	maxExportedVariants = 200
	maxExportedRows     = 1000
	maxLabelLength      = 128
)

var (
	medianDesc = prometheus.NewDesc("quietbench_result_median",
		"Median of a variant's runs, in the unit that the label names.",
		[]string{"namespace", "benchmark", "variant", "metric", "unit"}, nil)
	runsDesc = prometheus.NewDesc("quietbench_result_runs",
		"Runs of a variant that count.",
		[]string{"namespace", "benchmark", "variant"}, nil)
	ratioDesc = prometheus.NewDesc("quietbench_result_ratio",
		"A variant's value divided by its baseline's: the estimate, and the low and high ends of its interval.",
		[]string{"namespace", "benchmark", "variant", "bound"}, nil)
	omittedDesc = prometheus.NewDesc("quietbench_result_omitted_variants",
		"Variants of a benchmark that have no series, because it has too many.",
		[]string{"namespace", "benchmark"}, nil)
	rowRatioDesc = prometheus.NewDesc("quietbench_comparison_ratio",
		"A variant's value divided by its baseline's, for each compared result: the estimate, and its interval's ends.",
		[]string{"namespace", "benchmark", "variant", "result", "bound"}, nil)
	rowVerdictDesc = prometheus.NewDesc("quietbench_comparison_verdict",
		"1 for the verdict of each compared result: better, worse, unclear, new or gone.",
		[]string{"namespace", "benchmark", "variant", "result", "verdict"}, nil)
	omittedRowsDesc = prometheus.NewDesc("quietbench_comparison_omitted",
		"Compared results of a benchmark that have no series, because it has too many.",
		[]string{"namespace", "benchmark"}, nil)
)

// DescribeSeries sends the descriptions of the series that CollectSeries can send, for a prometheus.Collector.
func DescribeSeries(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		medianDesc, runsDesc, ratioDesc, omittedDesc, rowRatioDesc, rowVerdictDesc, omittedRowsDesc,
		stepRatioDesc, stepTimeDesc,
	} {
		descs <- desc
	}
}

// CollectSeries sends the series of one benchmark's results, for a prometheus.Collector.
func CollectSeries(metrics chan<- prometheus.Metric, namespace string, doc *results.Document) {
	gauge := func(desc *prometheus.Desc, value *float64, labels ...string) {
		if value == nil {
			return
		}
		labels = append([]string{namespace, doc.Name}, labels...)
		for i := range labels {
			labels[i] = boundedLabel(labels[i])
		}
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, *value, labels...)
	}
	collectHeadlines(doc, gauge)
	collectRows(doc, gauge)
	collectSteps(doc, gauge)
}

// gaugeFunc sends one series, unless the value is nil.
type gaugeFunc func(desc *prometheus.Desc, value *float64, labels ...string)

// collectRows exports the worst rows, if there are too many.
func collectRows(doc *results.Document, gauge gaugeFunc) {
	type key struct{ variant, result string }
	exported := map[key]bool{}
	omitted := 0.0
	for _, row := range doc.Rows() {
		c := row.Variant.Comparison
		if c == nil {
			continue
		}
		k := key{variant: c.Variant, result: row.Scenario.ResultID()}
		if exported[k] || len(exported) == maxExportedRows {
			omitted++
			continue
		}
		exported[k] = true
		gauge(rowVerdictDesc, new(1.0), k.variant, k.result, c.DescribeVerdict())
		if c.Low != nil {
			gauge(rowRatioDesc, c.Ratio, k.variant, k.result, "estimate")
			gauge(rowRatioDesc, c.Low, k.variant, k.result, "low")
			gauge(rowRatioDesc, c.High, k.variant, k.result, "high")
		}
	}
	gauge(omittedRowsDesc, &omitted)
}

func collectHeadlines(doc *results.Document, gauge gaugeFunc) {
	exported := map[string]bool{}
	omitted := 0.0
	for _, s := range doc.Scenarios {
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
		suffix := fmt.Sprintf("~%x", sum[:8])
		value = value[:maxLabelLength-len(suffix)] + suffix
	}
	return strings.ToValidUTF8(value, "?")
}
