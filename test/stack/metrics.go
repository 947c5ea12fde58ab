package stack

import (
	"net/http"
	"slices"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metric sums a server's series of one name that have none of the unwanted label values. A histogram gives its count.
func (s T) Metric(url, name string, unwanted ...string) float64 {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)
	s.Must(err)
	response, err := http.DefaultClient.Do(request)
	s.Must(err)
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	s.Must(err)
	var sum float64
series:
	for _, metric := range families[name].GetMetric() {
		for _, label := range metric.GetLabel() {
			if slices.Contains(unwanted, label.GetValue()) {
				continue series
			}
		}
		sum += metric.GetCounter().GetValue() + metric.GetGauge().GetValue() + float64(metric.GetHistogram().GetSampleCount())
	}
	return sum
}
