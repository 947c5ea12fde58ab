package peers

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

type tools struct {
	*testing.B
	quietbench, hyperfine string
}

func (t tools) run(program string, args ...string) (output []byte, took time.Duration) {
	t.Helper()
	started := time.Now()
	output, err := exec.CommandContext(t.Context(), program, args...).Output()
	lab.Check(t, err)
	return output, time.Since(started)
}

func (t tools) comparison(args ...string) results.Comparison {
	t.Helper()
	output, _ := t.run(t.quietbench, append(args, "-o", "json")...)
	var comparisons []results.Comparison
	lab.Check(t, json.Unmarshal(output, &comparisons))
	return comparisons[0]
}

// hyperfineRatio returns the two figures of hyperfine's summary, with all their digits.
func (t tools) hyperfineRatio(commands [2]string) (ratio, spread float64) {
	path := filepath.Join(t.TempDir(), "hyperfine.json")
	t.run(t.hyperfine, "--runs", "20", "--export-json", path, commands[0], commands[1])
	text, err := os.ReadFile(path)
	lab.Check(t, err)
	var export struct {
		Results [2]struct{ Mean, Stddev float64 }
	}
	lab.Check(t, json.Unmarshal(text, &export))
	first, second := export.Results[0], export.Results[1]
	ratio = second.Mean / first.Mean
	return ratio, ratio * math.Hypot(first.Stddev/first.Mean, second.Stddev/second.Mean)
}

// costPerRun is the time that one more run of a command that does nothing adds.
func (t tools) costPerRun(program string, args ...string) time.Duration {
	const few, many = 10, 110
	_, short := t.run(program, append(args, strconv.Itoa(few))...)
	_, long := t.run(program, append(args, strconv.Itoa(many))...)
	return (long - short) / (many - few)
}

// BenchmarkLocalBesideHyperfine fails unless the two tools' intervals for a ratio overlap.
func BenchmarkLocalBesideHyperfine(b *testing.B) {
	t := tools{B: b}
	var err error
	t.quietbench, err = lab.Binary(b.Context())
	lab.Check(b, err)
	t.hyperfine, err = programs.Find(b.Context(), "hyperfine")
	lab.Check(b, err)

	for name, commands := range map[string][2]string{
		"sleep": {"sleep 0.02", "sleep 0.05"},
		"hash":  {"head -c 10000000 /dev/zero | sha256sum", "head -c 15000000 /dev/zero | sha256sum"},
	} {
		theirs, spread := t.hyperfineRatio(commands)
		ours := t.comparison("run", "--local", "--repetitions", "20", commands[0], commands[1])
		b.Logf("%s: quietbench %.3f (%.3f to %.3f), hyperfine %.3f ± %.3f",
			name, *ours.Ratio, *ours.Low, *ours.High, theirs, spread)
		if *ours.Low > theirs+spread || theirs-spread > *ours.High {
			b.Errorf("%s: the intervals do not overlap", name)
		}
	}
	ours := t.costPerRun(t.quietbench, "run", "--local", "true", "--repetitions")
	theirs := t.costPerRun(t.hyperfine, "true", "--runs")
	b.ReportMetric(ours.Seconds()*1000, "ms/run")
	b.ReportMetric(theirs.Seconds()*1000, "hyperfine-ms/run")
	b.ReportMetric(0, "ns/op")
}
