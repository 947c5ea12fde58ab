package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

func testFirstBenchmark(s stack.T, _ []*lab.Node) {
	page, err := os.ReadFile("../../docs/first-benchmark.md")
	s.Must(err)
	directory := s.TempDir()
	quietbench, err := lab.Binary(s.Context())
	s.Must(err)
	kubectl, err := programs.Find(s.Context(), "kubectl")
	s.Must(err)
	script := `quietbench() { "$0" "$@"; }; kubectl() { "$KUBECTL" "$@"; }` + "\n"
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "yaml" {
			s.Must(os.WriteFile(filepath.Join(directory, "memory.yaml"), []byte(block[2]), 0o600))
		} else {
			script += block[2]
		}
	}
	shell := exec.CommandContext(s.Context(), "sh", "-ec", script, quietbench)
	shell.Dir, shell.Env = directory, append(os.Environ(), "KUBECONFIG="+s.Kubeconfig, "KUBECTL="+kubectl)
	output, err := shell.CombinedOutput()
	if _, noReport := os.Stat(filepath.Join(directory, "report.html")); err != nil || noReport != nil || !strings.Contains(string(output), "Succeeded   node-") {
		s.Errorf("%v, %v:\n%s", err, noReport, output)
	}
}
