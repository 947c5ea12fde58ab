package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Outcome is the score of one tuning: one problem, budget and seed.
type Outcome struct {
	Problem  string  `json:"problem"`
	Null     bool    `json:"null"`
	Trials   int     `json:"trials"`
	Seed     int     `json:"seed"`
	Regret   float64 `json:"regret"` // unused on null problems
	Improved bool    `json:"improved"`
	Stray    int     `json:"stray"`
	Used     int     `json:"used"` // runs the tuner started
	Seconds  float64 `json:"seconds"`
	Invalid  string  `json:"invalid,omitempty"`
}

// harness starts a tuner and judges its answer.
type harness struct {
	tuner   []string
	self    string // this program, which serves the objective
	timeout time.Duration
}

// score runs one tuning. A fault of the tuner gives the worst outcome; only a
// fault of the harness gives an error.
func (h harness) score(p *Problem, optimum config, trials, seed int) (Outcome, error) {
	o := Outcome{Problem: p.Name, Null: p.null(), Trials: trials, Seed: seed}
	state, err := os.MkdirTemp("", "tunebench-")
	if err != nil {
		return o, err
	}
	defer os.RemoveAll(state)
	manifest, err := p.manifest()
	if err != nil {
		return o, err
	}
	space := filepath.Join(state, "space.json")
	if err := os.WriteFile(space, manifest, 0o600); err != nil {
		return o, err
	}

	budget := []string{"--trials", strconv.Itoa(trials), "--seed", strconv.Itoa(seed)}
	args := slices.Concat(h.tuner[1:], []string{"--space", space}, budget)
	if p.Minimize {
		args = append(args, "--minimize")
	}
	eval := []string{h.self, "eval", "--problem", p.path, "--state", state}
	args = slices.Concat(args, []string{"-o", "json", "--"}, eval, budget)

	start := time.Now()
	best, improved, fault := h.ask(p, args)
	o.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	if info, err := os.Stat(filepath.Join(state, counterFile)); err == nil {
		o.Used = int(info.Size())
	}
	if why, err := os.ReadFile(filepath.Join(state, violationFile)); err == nil {
		fault = errors.New(string(why))
	}
	if fault != nil {
		o.Invalid = fault.Error()
		o.Improved = p.null()
	} else {
		o.Improved = improved
		o.Stray = p.stray(best)
	}
	switch {
	case p.null():
		// There is no gain to miss.
	case fault != nil:
		o.Regret = worstRegret
	default:
		o.Regret = p.regret(best, optimum)
	}
	return o, nil
}

// ask runs the tuner and parses its recommendation.
func (h harness) ask(p *Problem, args []string) (best config, improved bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), h.timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, h.tuner[0], args...)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, false, fmt.Errorf("tuner took longer than %v", h.timeout)
	}
	if err != nil {
		text := strings.TrimSpace(stderr.String())
		return nil, false, fmt.Errorf("tuner: %w: %s", err, text[strings.LastIndexByte(text, '\n')+1:])
	}
	var answer struct {
		Best     map[string]string `json:"best"`
		Improved *bool             `json:"improved"`
	}
	if json.Unmarshal(out, &answer) != nil || answer.Best == nil || answer.Improved == nil {
		return nil, false, fmt.Errorf(`want {"best": {knob: "value"}, "improved": bool} on stdout, got %.120q`, out)
	}
	if best, err = p.parse(answer.Best); err != nil {
		return nil, false, fmt.Errorf("recommendation: %w", err)
	}
	return best, *answer.Improved, nil
}
