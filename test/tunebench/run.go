package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// tuning is one problem, budget and seed.
type tuning struct {
	problem      *Problem
	optimum      config
	trials, seed int
}

func runCommand(args []string) error {
	flags := flag.NewFlagSet("run", flag.ExitOnError)
	dir := flags.String("problems", problemsDir, "folder of problem files")
	trials := flags.String("trials", "30,60", "comma-separated trial budgets")
	seeds := flags.Int("seeds", 10, "number of seeds")
	firstSeed := flags.Int("first-seed", 1, "first seed")
	only := flags.String("only", "", "run only the problems whose name matches this regular expression")
	logPath := flags.String("log", "", "append each tuning's outcome to this file as a line of JSON")
	timeout := flags.Duration("timeout", 5*time.Minute, "time limit for one tuning")
	jobs := flags.Int("jobs", 1, "number of tunings to run at once")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 || *seeds < 1 || *jobs < 1 {
		return errors.New("run needs at least one seed and one job, and a tuner command after --")
	}
	budgets, err := parseBudgets(*trials)
	if err != nil {
		return err
	}
	problems, err := selectProblems(*dir, *only)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath(flags.Arg(0)); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	tunings, err := listTunings(problems, budgets, *firstSeed, *seeds)
	if err != nil {
		return err
	}
	h := harness{tuner: flags.Args(), self: self, timeout: *timeout}
	outcomes, err := h.scoreAll(tunings, *jobs, *logPath)
	if err != nil {
		return err
	}
	return report(os.Stdout, outcomes, budgets, *seeds)
}

func parseBudgets(list string) ([]int, error) {
	var budgets []int
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || slices.Contains(budgets, n) {
			return nil, fmt.Errorf("--trials: bad or repeated budget %q", field)
		}
		budgets = append(budgets, n)
	}
	return budgets, nil
}

func listTunings(problems []*Problem, budgets []int, firstSeed, seeds int) ([]tuning, error) {
	var tunings []tuning
	for _, p := range problems {
		optimum := p.optimum()
		if !p.null() && slices.Equal(optimum, p.defaults()) {
			return nil, fmt.Errorf("%s: nothing beats the defaults, so regret is undefined", p.Name)
		}
		for i := range seeds {
			for _, budget := range budgets {
				tunings = append(tunings, tuning{problem: p, optimum: optimum, trials: budget, seed: firstSeed + i})
			}
		}
	}
	return tunings, nil
}

// scoreAll returns the outcomes in the order of the tunings, so that the scores do not depend on jobs.
func (h harness) scoreAll(tunings []tuning, jobs int, logPath string) ([]Outcome, error) {
	outcomes := make([]Outcome, len(tunings))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(jobs)
	for i, t := range tunings {
		if failed.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			outcomes[i], err = h.score(t.problem, t.optimum, t.trials, t.seed)
			if err != nil {
				return err
			}
			return record(outcomes[i], logPath)
		})
	}
	return outcomes, group.Wait()
}

func selectProblems(dir, pattern string) ([]*Problem, error) {
	match, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	problems, err := loadProblems(dir)
	if err != nil {
		return nil, err
	}
	problems = slices.DeleteFunc(problems, func(p *Problem) bool { return !match.MatchString(p.Name) })
	if len(problems) == 0 {
		return nil, fmt.Errorf("no problem matches %q", pattern)
	}
	return problems, nil
}

// record reports an invalid outcome, and appends any to the log, if there is one.
func record(o Outcome, logPath string) error {
	if o.Invalid != "" {
		fmt.Fprintf(os.Stderr, "%s, %d trials, seed %d: invalid: %s\n", o.Problem, o.Trials, o.Seed, o.Invalid)
	}
	if logPath == "" {
		return nil
	}
	// The line is appended in one write, so those of parallel jobs do not mix.
	f, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(o), f.Close())
}
