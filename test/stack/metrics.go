package stack

import (
	"net/http"
	"slices"

	dto "github.com/prometheus/client_model/go"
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
	isUnwanted := func(label *dto.LabelPair) bool { return slices.Contains(unwanted, label.GetValue()) }
	for _, metric := range families[name].GetMetric() {
		if slices.ContainsFunc(metric.GetLabel(), isUnwanted) {
			continue
		}
		// Only one of these is set.
		sum += metric.GetCounter().GetValue()
		sum += metric.GetGauge().GetValue()
		sum += float64(metric.GetHistogram().GetSampleCount())
	}
	return sum
}
