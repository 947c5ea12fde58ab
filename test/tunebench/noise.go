package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
)

// Noise is log-normal with relative spread Sigma. With probability OutlierRate
// a run is also slowed by a factor drawn evenly from the range OutlierSlowdown.
type Noise struct {
	Sigma           float64    `json:"sigma"`
	OutlierRate     float64    `json:"outlierRate"`
	OutlierSlowdown [2]float64 `json:"outlierSlowdown"`
}

// observe returns a noisy measurement. The noise depends only on the problem's
// name, the seed and the run index, so all tuners meet the same luck.
func (p *Problem) observe(c config, seed, run int) float64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d/%d", p.Name, seed, run))
	var u [4]float64 // uniform in (0, 1)
	for i := range u {
		u[i] = (float64(binary.BigEndian.Uint64(sum[8*i:])>>12) + 0.5) / (1 << 52)
	}
	n := p.Noise
	slowdown := math.Exp(n.Sigma * math.Sqrt(-2*math.Log(u[0])) * math.Cos(2*math.Pi*u[1]))
	if u[2] < n.OutlierRate {
		slowdown *= n.OutlierSlowdown[0] + u[3]*(n.OutlierSlowdown[1]-n.OutlierSlowdown[0])
	}
	if p.Minimize {
		return p.value(c) * slowdown
	}
	return p.value(c) / slowdown
}
