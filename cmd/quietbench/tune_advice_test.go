package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/cli/tuneadvice"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/tuning/optimizer"
	"github.com/quietbench/quietbench/test/lab"
)

func TestTheCommandThatTuneSuggestsProvesItsCandidate(t *testing.T) {
	inDirWith(t, map[string]string{
		"my measure": `echo 3; echo ...; case $(cat) in *'"it'"'"'s $HOME, \"a=b\""'*) echo 5.1e-3;; {}) echo 0.0102;; esac; echo 7 >&2`,
	})
	outcome := optimizer.Outcome{
		Guess:    optimizer.Candidate{Settings: v1alpha1.Settings{"mode": `it's $HOME, "a=b"`}},
		Defaults: []optimizer.Run{{Value: 0.0102}}, Candidate: []optimizer.Run{{Value: 0.0051}},
	}
	var text strings.Builder
	lab.Check(t, tuneadvice.New(outcome, true).WriteText(&text, []string{"sh", "my measure"}))
	_, line, _ := strings.Cut(text.String(), "\n  quietbench run")
	// TestMain has put quietbench on the PATH.
	output, err := exec.CommandContext(t.Context(), "sh", "-c", "quietbench run"+line).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "-50.0% (-51.0% to -49.0%)  better") {
		t.Errorf("%s\ngave %v:\n%s", &text, err, output)
	}
}
