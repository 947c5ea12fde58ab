package parse

import (
	"math"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// series keeps the latest of the values that a training loop prints at each step.
type series struct{ values []float64 }

func (s *series) add(value float64) {
	if len(s.values) == maxMetrics {
		s.values = append(s.values[:0], s.values[maxMetrics/2:]...)
	}
	s.values = append(s.values, value)
}

// typical is the median, which a slow first step or a checkpoint does not move.
func (s *series) typical() float64 {
	for _, value := range s.values {
		if !finite(value) {
			return math.NaN()
		}
	}
	return stats.Median(s.values).Median
}
