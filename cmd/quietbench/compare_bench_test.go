package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// BenchmarkCompareGrowth checks that a row costs about as much in a large file as in a small one.
func BenchmarkCompareGrowth(b *testing.B) {
	const few, many = 1_000, 10_000
	small := timeToCompare(b, few)
	large := timeToCompare(b, many)
	growth := (large.Seconds() / many) / (small.Seconds() / few)
	b.ReportMetric(large.Seconds(), "s/10000-scenarios")
	b.ReportMetric(growth, "cost-a-row/small-file")
	if growth > 1.5 {
		b.Errorf("a row costs %.1f times as much in the large file", growth)
	}
}

func timeToCompare(b *testing.B, scenarios int) time.Duration {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	var rows strings.Builder
	rows.WriteString("scenario,variant,block,value\n")
	for scenario := range scenarios {
		for block := range 20 {
			fmt.Fprintf(&rows, "s%d,old,%d,%g\n", scenario, block, 100+random.Float64())
			fmt.Fprintf(&rows, "s%d,new,%d,%g\n", scenario, block, 100+random.Float64())
		}
	}
	var stderr strings.Builder
	start := time.Now()
	if execute(b.Context(), []string{"compare", "-"}, strings.NewReader(rows.String()), io.Discard, &stderr) != 0 {
		b.Fatal(stderr.String())
	}
	return time.Since(start)
}
