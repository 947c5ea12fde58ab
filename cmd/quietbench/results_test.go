package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// resultCase is a command line, its exit code, and text that it must print on either stream.
type resultCase struct {
	args string
	code int
	says string
}

func (c resultCase) check(t *testing.T, stdin string) (stdout string) {
	t.Helper()
	var out, log strings.Builder
	code := execute(t.Context(), strings.Fields(c.args), strings.NewReader(stdin), &out, &log)
	if code != c.code || !strings.Contains(out.String()+log.String(), c.says) {
		t.Errorf("%s: exit %d, want %d and %q\n%s%s", c.args, code, c.code, c.says, &out, &log)
	}
	return out.String()
}

func TestParseCommand(t *testing.T) {
	for _, c := range []resultCase{
		{"parse", 0, "time    1.5 s  lower"},
		{"parse - -o json", 0, `"labels": {}`},
		{`parse --regex wait:ms=waited.(\d+)`, 0, "wait    20 ms"},
		{"parse --parser fio", 1, "fio: the log has no result"},
		{"parse --parser none", 1, "--regex"},
		{"parse --regex x", 1, "NAME=EXPRESSION"},
	} {
		c.check(t, "waited 20\nreal 1.50\n")
	}
}

func TestCompareExitCodes(t *testing.T) {
	runs := "variant,block,value\nold,1,100\nnew,1,95.1\nold,2,120\nnew,2,114\nold,3,80\nnew,3,75.9\nold,4,110\nnew,4,104.6\n"
	for _, c := range []resultCase{
		{"compare - -o json", 0, `"verdict": "worse"`},
		{"compare - --fail-if-worse 3%", exitWorse, "new is worse than old by more than 3.0%"},
		{"compare - --fail-if-worse 3% -o markdown", exitWorse, "**Gate failed:**"},
		{"compare - --fail-if-worse 5.1%", exitUnclear, "would not show"},
		{"compare - --fail-if-worse 10%", 0, "Gate passed"},
		{"compare - --fail-if-worse 3% --minimize", 0, "new is better than old"},
		{"compare - --fail-if-worse 3% --baseline new", 0, "old is better than new"},
		{"compare - --fail-if-worse 0.03", 1, "such as 3%"},
		{"compare - --baseline other", 1, `is named "other"`},
		{"compare - --metric tps", 1, "they have value"},
		{"compare - --against missing.json", 1, "missing.json"},
	} {
		c.check(t, runs)
	}
}

// The Trials have no Benchmark, as after a deletion with --cascade=orphan.
func TestResultsFromAClusterAndItsArchive(t *testing.T) {
	c := lab.New(t, lab.Options{NoControllerManager: true})
	lab.Check(t, c.CreateNamespace(t.Context(), "team"))
	dir := t.TempDir()
	logs, err := archive.Open(t.Context(), "file://"+dir+"/logs")
	lab.Check(t, err)
	defer logs.Close()
	trials := slices.Concat(resultstest.Trials("old", "old", 100, 120, 80, 110), resultstest.Trials("new", "old", 110, 132.1, 87.9, 121.2))
	for i, trial := range trials {
		status := trial.Status
		trial.Namespace = "team"
		lab.Check(t, c.Client.Create(t.Context(), &trial))
		status.Log, err = logs.Put(t.Context(), archive.Key(&trial), strings.NewReader(fmt.Sprintln("took", status.Metrics[0].Value)))
		lab.Check(t, err)
		if i == 0 {
			status.Outcome, status.Reason, status.Metrics = v1alpha1.OutcomeFailed, v1alpha1.ReasonNoMetrics, nil
		}
		trial.Status = status
		lab.Check(t, c.Client.Status().Update(t.Context(), &trial))
	}

	from := " -n team --kubeconfig " + c.Kubeconfig
	saved, page := filepath.Join(dir, "saved.json"), filepath.Join(dir, "report.html")
	text := resultCase{"results tcp -o json" + from, 0, `"kernel": "6.1.0"`}.check(t, "")
	lab.Check(t, os.WriteFile(saved, []byte(text), 0o644))
	reparse := ` --reparse --regex time:ms=took.(\S+)`
	for _, c := range []resultCase{
		{"results tcp" + from, 0, "3, 1 failed"},
		{"results udp" + from, 1, `no Benchmark "udp"`},
		{"results tcp --metric latency" + from, 0, "latency{size=8}, lower is better"},
		{"results tcp" + reparse + from, 0, "new is worse than old: time +10.0%"},
		{"results -o csv -f " + saved + reparse, 0, "old,0,0.1,s,time,lower"},
		{"results -f " + saved + reparse + " --archive file://" + dir, 1, "reading the log"},
		{"results -f " + saved + " --parser fio", 1, "needs --reparse"},
		{"compare " + saved, 0, "new is better than old"},
		{"compare " + saved + " --against " + saved, 0, "None of 2 variants"},
		{"report tcp -o " + page + from, 0, "Wrote"},
	} {
		c.check(t, "")
	}
	if written, _ := os.ReadFile(page); !strings.Contains(string(written), "new is better than old") {
		t.Errorf("the report has no verdict:\n%s", written)
	}
}
