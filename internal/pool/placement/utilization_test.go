package placement

import "testing"

func TestFirstBand(t *testing.T) {
	if got := firstBand([]float64{35, 0}, []band{{10, 10}, {20, 20}, {40, 0}, {80, 80}}); got != 2 {
		t.Errorf("of four bands, got %d", got)
	}
}
