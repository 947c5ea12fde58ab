package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// problemsDir is where the problems are, from the repository's root.
const problemsDir = "test/tunebench/problems"

func loadProblems(dir string) ([]*Problem, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.json"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no problem files in %s: run from the repository's root, or give --problems", dir)
	}
	var problems []*Problem
	for _, path := range paths {
		p, err := loadProblem(path)
		if err != nil {
			return nil, err
		}
		problems = append(problems, p)
	}
	return problems, nil
}

func loadProblem(path string) (*Problem, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &Problem{}
	if p.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	if err := dec.Decode(p); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := p.prepare(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// prepare checks the problem and resolves knob names to positions.
func (p *Problem) prepare() error {
	var errs []error
	for i := range p.Knobs {
		errs = append(errs, p.Knobs[i].prepare())
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, e := range p.Effects {
		errs = append(errs, p.resolveConditions(e.When), p.resolveEffect(e))
	}
	for _, f := range p.Failures {
		errs = append(errs, p.resolveConditions(f.When))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if p.Name == "" || p.Base <= 0 || p.fails(p.defaults()) {
		return errors.New("needs a name, a positive base and defaults that do not fail")
	}
	return nil
}

func (p *Problem) find(name string) int {
	return slices.IndexFunc(p.Knobs, func(k Knob) bool { return k.Name == name })
}

func (p *Problem) resolveEffect(e Effect) error {
	if e.Of == nil {
		if e.Factor <= 0 {
			return errors.New("an effect needs a curve or a positive factor")
		}
		return nil
	}
	valid := len(e.Curve) >= 2 && (!e.Log || e.Curve[0][0] > 0)
	for i, point := range e.Curve {
		rises := i == 0 || point[0] > e.Curve[i-1][0]
		valid = valid && rises && point[1] > 0
	}
	if !valid {
		return fmt.Errorf("%s: a curve needs rising x and positive factors", e.Of.Knob)
	}
	return p.resolveQuantity(e.Of)
}

func (p *Problem) resolveConditions(conditions []Condition) error {
	var errs []error
	for i := range conditions {
		errs = append(errs, p.resolveCondition(&conditions[i]))
	}
	return errors.Join(errs...)
}

func (p *Problem) resolveCondition(c *Condition) (err error) {
	if c.Of != nil {
		return p.resolveQuantity(c.Of)
	}
	c.knob = p.find(c.Knob)
	if c.knob < 0 {
		return fmt.Errorf("unknown knob %q", c.Knob)
	}
	c.is, err = p.Knobs[c.knob].index(c.Is)
	return err
}

func (p *Problem) resolveQuantity(q *Quantity) error {
	q.knob = p.find(q.Knob)
	q.times = p.find(q.Times)
	q.per = p.find(q.Per)
	for n, name := range []string{q.Knob, q.Times, q.Per} {
		if n > 0 && name == "" {
			continue
		}
		if i := p.find(name); i < 0 || p.Knobs[i].categorical() {
			return fmt.Errorf("%q is not a numeric knob", name)
		}
	}
	return nil
}
