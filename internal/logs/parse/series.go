package parse

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// series keeps the latest of the values that a training loop prints at each step.
type series struct{ values []float64 }

func (s *series) add(value float64) {
	if len(s.values) == maxMetrics {
		s.values = append(s.values[:0], s.values[maxMetrics/2:]...)
	}
	s.values = append(s.values, value)
}

// median is used because a slow first step or a checkpoint does not move it.
// It is NaN if any value is not finite. The series must not be empty.
func (s *series) median() float64 {
	for _, value := range s.values {
		if !finite(value) {
			return math.NaN()
		}
	}
	sample := benchmath.NewSample(slices.Clone(s.values), &benchmath.DefaultThresholds)
	return benchmath.AssumeNothing.Summary(sample, 0.95).Center
}
