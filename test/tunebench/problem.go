package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// Problem is a synthetic system. Its speed is the product of its effects; the
// measurement is Base times the speed relative to the defaults, or Base
// divided by it when the problem is minimised.
type Problem struct {
	Name     string    `json:"name"`
	About    string    `json:"about"`
	Minimize bool      `json:"minimize"`
	Base     float64   `json:"base"`
	Noise    Noise     `json:"noise"`
	Knobs    []Knob    `json:"knobs"`
	Effects  []Effect  `json:"effects"`
	Failures []Failure `json:"failures"`

	path string
}

// Effect multiplies the speed while all of When hold: by a constant Factor, or
// by a piecewise-linear Curve of [x, factor] points that is flat beyond its ends.
type Effect struct {
	When   []Condition  `json:"when"`
	Factor float64      `json:"factor"`
	Of     *Quantity    `json:"of"`
	Curve  [][2]float64 `json:"curve"`
	Log    bool         `json:"log"` // interpolate in log x
}

// Failure is a region in which runs fail: all of When hold.
type Failure struct {
	When []Condition `json:"when"`
}

// Condition holds when the categorical Knob Is a value, or else when the
// quantity Of is Above a threshold.
type Condition struct {
	Knob  string    `json:"knob"`
	Is    string    `json:"is"`
	Of    *Quantity `json:"of"`
	Above float64   `json:"above"`

	knob, is int
}

// Quantity is a numeric knob, optionally multiplied or divided by a second one.
type Quantity struct {
	Knob  string `json:"knob"`
	Times string `json:"times"`
	Per   string `json:"per"`

	knob, times, per int // -1 when absent
}

// config holds a grid position for each knob of a problem.
type config []int

// null reports whether no knob changes the measurement.
func (p *Problem) null() bool { return len(p.Effects) == 0 }

func (p *Problem) defaults() config {
	c := make(config, len(p.Knobs))
	for i := range p.Knobs {
		c[i] = p.Knobs[i].def
	}
	return c
}

// parse turns a tuner's settings into a config; absent knobs keep their defaults.
func (p *Problem) parse(settings map[string]string) (c config, err error) {
	c = p.defaults()
	for name, value := range settings {
		i := p.find(name)
		if i < 0 {
			return nil, fmt.Errorf("unknown knob %q", name)
		}
		if c[i], err = p.Knobs[i].index(value); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// searchSpace is not the API's type, whose packages would slow the start of each of the many evals.
type searchSpace struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Knobs []Knob `json:"knobs"`
	} `json:"spec"`
}

// manifest returns the search space: all that a tuner is told of the problem.
func (p *Problem) manifest() ([]byte, error) {
	space := searchSpace{APIVersion: "quietbench.dev/v1alpha1", Kind: "SearchSpace"}
	space.Metadata.Name = "tunebench"
	space.Spec.Knobs = p.Knobs
	return json.MarshalIndent(space, "", "  ")
}

// value returns the noise-free measurement of a config that does not fail.
func (p *Problem) value(c config) float64 {
	speedup := p.speed(c) / p.speed(p.defaults())
	if p.Minimize {
		return p.Base / speedup
	}
	return p.Base * speedup
}

func (p *Problem) fails(c config) bool {
	return slices.ContainsFunc(p.Failures, func(f Failure) bool { return p.holds(f.When, c) })
}

func (p *Problem) speed(c config) float64 {
	speed := 1.0
	for i := range p.Effects {
		e := &p.Effects[i]
		switch {
		case !p.holds(e.When, c):
		case e.Of == nil:
			speed *= e.Factor
		default:
			speed *= e.at(p.amount(e.Of, c))
		}
	}
	return speed
}

func (p *Problem) holds(conditions []Condition, c config) bool {
	for _, w := range conditions {
		if w.Of == nil && c[w.knob] != w.is || w.Of != nil && p.amount(w.Of, c) <= w.Above {
			return false
		}
	}
	return true
}

func (p *Problem) amount(q *Quantity, c config) float64 {
	x := p.Knobs[q.knob].number(c[q.knob])
	if q.times >= 0 {
		x *= p.Knobs[q.times].number(c[q.times])
	}
	if q.per >= 0 {
		x /= p.Knobs[q.per].number(c[q.per])
	}
	return x
}

func (e *Effect) at(x float64) float64 {
	if x <= e.Curve[0][0] {
		return e.Curve[0][1]
	}
	for i, hi := range e.Curve[1:] {
		if x <= hi[0] {
			lo := e.Curve[i]
			t := (x - lo[0]) / (hi[0] - lo[0])
			if e.Log {
				t = math.Log(x/lo[0]) / math.Log(hi[0]/lo[0])
			}
			return lo[1] + t*(hi[1]-lo[1])
		}
	}
	return e.Curve[len(e.Curve)-1][1]
}
