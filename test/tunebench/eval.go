package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Files in the state folder that run and eval share.
const (
	counterFile   = "runs"      // one byte per run started
	violationFile = "violation" // why a trial was invalid, if any was
)

// claimRun counts a run and returns its index from 0. Appending is atomic, so
// concurrent trials get distinct indexes.
func claimRun(state string) (int, error) {
	f, err := os.OpenFile(filepath.Join(state, counterFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if _, err := f.Write([]byte{'.'}); err != nil {
		return 0, err
	}
	end, err := f.Seek(0, io.SeekCurrent)
	return int(end) - 1, err
}

func evalCommand(args []string) error {
	flags := flag.NewFlagSet("eval", flag.ExitOnError)
	path := flags.String("problem", "", "problem file")
	state := flags.String("state", "", "folder that holds the run counter")
	seed := flags.Int("seed", 1, "noise seed")
	trials := flags.Int("trials", 0, "trial budget")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *path == "" || *state == "" {
		return errors.New("eval needs --problem and --state")
	}
	p, err := loadProblem(*path)
	if err != nil {
		return err
	}
	run, err := claimRun(*state)
	if err != nil {
		return err
	}
	violation := func(err error) error {
		return errors.Join(err, os.WriteFile(filepath.Join(*state, violationFile), []byte(err.Error()), 0o600))
	}
	if run >= *trials {
		return violation(fmt.Errorf("over the budget of %d trials", *trials))
	}
	var settings map[string]string
	if err := json.NewDecoder(os.Stdin).Decode(&settings); err != nil {
		return violation(fmt.Errorf("trial input is not a JSON object of strings: %w", err))
	}
	c, err := p.parse(settings)
	if err != nil {
		return violation(fmt.Errorf("trial: %w", err))
	}
	if p.fails(c) {
		return errors.New("the benchmark failed with these settings")
	}
	fmt.Printf("%.4f\n", p.observe(c, *seed, run))
	return nil
}
