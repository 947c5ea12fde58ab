package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/variant"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// quantity is what a Y axis shows.
type quantity struct{ metric, unit string }

func quantityOf(s results.Scenario) quantity { return quantity{metric: s.Metric, unit: s.Unit} }

// metricPoints are the counted runs of all scenarios that measure one quantity.
type metricPoints struct {
	quantity
	points []variantPoint
}

type variantPoint struct {
	results.Point
	variant variant.Key
}

func byMetric(doc *results.Document) []metricPoints {
	var all []metricPoints
	for _, scenarios := range lo.PartitionBy(doc.Scenarios, quantityOf) {
		m := metricPoints{quantity: quantityOf(scenarios[0])}
		for _, s := range scenarios {
			for _, v := range s.Variants {
				for _, p := range v.Points {
					m.points = append(m.points, variantPoint{Point: p, variant: v.Key})
				}
			}
		}
		all = append(all, m)
	}
	return all
}

// curve collects samples whose x is a number, and remembers how each x was spelled.
type curve struct {
	samples    []sample
	spellings  map[float64]string
	notNumeric bool
}

func (c *curve) add(p results.Point, series variant.Key, x string) {
	if x == "" {
		return
	}
	value, ok := parseNumber(x)
	if !ok {
		c.notNumeric = true
		return
	}
	if c.spellings == nil {
		c.spellings = map[float64]string{}
	}
	c.spellings[value] = x
	c.samples = append(c.samples, sample{Point: p, series: series.String(), x: value})
}

// parseNumber reads a number such as 8, or a Kubernetes quantity such as 4Ki.
func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	// ParseQuantity would expand a huge exponent digit by digit.
	if err != nil && !strings.ContainsAny(text, "eE") {
		var parsed resource.Quantity
		parsed, err = resource.ParseQuantity(text)
		value = parsed.AsApproximateFloat64()
	}
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// charts returns one chart, or none if x is not always a number or never changes.
func (c *curve) charts(xName string, y quantity) []chart {
	if c.notNumeric || len(c.spellings) < 2 {
		return nil
	}
	return []chart{newChart("By "+xName, y, c.samples, func(x float64) string { return c.spellings[x] })}
}

// parameterCurves draws the metric over each numeric parameter.
func parameterCurves(doc *results.Document) []chart {
	var charts []chart
	for _, m := range byMetric(doc) {
		params := v1alpha1.Params{}
		for _, p := range m.points {
			maps.Copy(params, p.Run.Params)
		}
		for _, name := range slices.Sorted(maps.Keys(params)) {
			var c curve
			for _, p := range m.points {
				c.add(p.Point, p.variant.WithoutAxis(name), p.Run.Param(name))
			}
			charts = append(charts, c.charts(name, m.quantity)...)
		}
	}
	return charts
}

// sizeCurves draws the tables by message size that one run of a tool prints.
func sizeCurves(doc *results.Document) []chart {
	var charts []chart
	for _, m := range byMetric(doc) {
		// NCCL's first metric is the mean of its curve.
		name := strings.TrimSuffix(m.metric, "_mean")
		var c curve
		for _, p := range m.points {
			compared, _ := p.Run.Metric(doc.Metric)
			for _, metric := range p.Run.Metrics {
				onCurve := metric.Name == name && metric.Labels["test"] == compared.Labels["test"]
				size := cmp.Or(metric.Labels["size"], metric.Labels["elements"])
				if onCurve && size != "0" {
					c.add(results.Point{Value: metric.Value, Run: p.Run}, p.variant, size)
				}
			}
		}
		charts = append(charts, c.charts("message size", m.quantity)...)
	}
	return charts
}
