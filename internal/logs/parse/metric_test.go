package parse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func describeMetric(m v1alpha1.Metric) string {
	return fmt.Sprintf("%g %s by %g, %s", m.Value, m.Unit, *m.Resolution, m.Better)
}

func TestReadMetric(t *testing.T) {
	for _, tc := range []struct{ name, text, unit, want string }{
		{"x", "10.0", "s", "10 s by 0.1, lower"},
		{"x", "100", "MS", "0.1 s by 0.001, lower"},
		{"x", "55.70", "ns/op", "5.57e-08 s by 1e-11, lower"},
		{"x", "2", "ms/token", "0.002 s/token by 0.001, lower"},
		{"x", "64", "B/op", "64 bytes by 1, lower"},
		{"x", "12.5", "ns/day", "12.5 ns/day by 0.1, higher"},
		{"x", "1.5e3", "MiB/s", "1.572864e+09 bytes/s by 1.048576e+08, higher"},
		{"p99_latency", "3", "", "3  by 1, lower"},
		{"p99.9", "3", "", "3  by 1, lower"},
		{"p99_ms", "3", "", "3  by 1, lower"},
		{"ns/op", "3", "", "3  by 1, lower"},
		{"x", "3", "allocs/op", "3 allocs/op by 1, lower"},
		{"x", "4.5", "k/s", "4500 1/s by 100, higher"},
		{"runs_per_time", "3", "", "3  by 1, higher"},
		{"timeouts_survived", "3", "", "3  by 1, higher"},
	} {
		if got := describeMetric(ReadMetric(tc.name, tc.text, tc.unit)); got != tc.want {
			t.Errorf("%s of %s %s: got %s, want %s", tc.name, tc.text, tc.unit, got, tc.want)
		}
	}
}

func TestLastDigit(t *testing.T) {
	for value, want := range map[float64]float64{0: 1, 10: 1, 0.97: 0.01, 1234: 1, 9.4e9: 1e7, -2.5: 0.1} {
		if got := LastDigit(value); got != want {
			t.Errorf("LastDigit(%g) = %g, want %g", value, got, want)
		}
	}
}

func TestQuantity(t *testing.T) {
	for text, want := range map[string]string{
		"5ms": "0.005 s", "2 Gbit/s": "2e+09 bit/s", "0.005": "0.005 ", "1e3": "1000 ", "fast": "error", "5 m s": "error",
	} {
		value, unit, err := Quantity(text)
		got := fmt.Sprintf("%g %s", value, unit)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestGoBenchmarksOfOneNameAreToldApartByPackage(t *testing.T) {
	const log = "goos: linux\npkg: a\nBenchmarkGet-4 10 5.00 ns/op\nBenchmarkPut-4 10 7.00 ns/op 2 allocs/op\n" +
		"pkg: b\nBenchmarkGet-4 10 900 ns/op\nPASS\n"
	_, metrics, err := Log(strings.NewReader(log), Options{})
	var got []string
	for _, m := range metrics {
		got = append(got, fmt.Sprint(m.Labels, " ", *m.Resolution))
	}
	want := "[map[benchmark:Get pkg:a] 1e-09 map[benchmark:Put] 1e-09 map[benchmark:Get pkg:b] 1e-09 map[benchmark:Put] 0]"
	if err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}
