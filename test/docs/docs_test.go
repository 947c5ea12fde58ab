// Package docs checks the manual's manifests, command lines and links.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/test/programs"
)

var (
	fence   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	command = regexp.MustCompile(`(?m)^(?:\$ )?quietbench ([^|>#\n]*)`)
	link    = regexp.MustCompile(`\]\(([^)#:]+)(?:#[^)]*)?\)`)
)

func files(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

func quietbench(t *testing.T, stdin string, args ...string) (string, error) {
	t.Helper()
	binary, err := programs.Quietbench(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("QUIETBENCH_BINARY", binary)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestManifestsPlan(t *testing.T) {
	const filler = "\n---\n{apiVersion: quietbench.dev/v1alpha1, kind: Benchmark, metadata: {name: filler},\n" +
		" spec: {workload: {kind: Pod, template: 'containers: [{name: c}]'}}}"
	manifests := files(t, "examples/*.yaml", "examples/*/*.yaml")
	for path, page := range files(t, "README.md", "docs/*.md") {
		for _, block := range fence.FindAllStringSubmatch(page, -1) {
			if block[1] == "yaml" && strings.HasPrefix(block[2], "apiVersion:") {
				manifests[path] += "---\n" + block[2]
			}
		}
	}
	for path, manifest := range manifests {
		if output, err := quietbench(t, manifest+filler, "plan", "--offline", "-f", "-"); err != nil || strings.Contains(output, "YAML reads") {
			t.Errorf("%s: %v\n%s", path, err, output)
		}
	}
}

// With --help a command checks its flags and does nothing.
func TestCommandLinesParse(t *testing.T) {
	for path, page := range files(t, "README.md", "docs/*.md") {
		for _, block := range fence.FindAllStringSubmatch(page, -1) {
			for _, line := range command.FindAllStringSubmatch(strings.ReplaceAll(block[2], "\\\n", ""), -1) {
				args := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(line[1], -1)
				if end := slices.Index(args, "--"); end >= 0 {
					args = args[:end]
				}
				for i := range args {
					args[i] = strings.Trim(args[i], `'"`)
				}
				// --against opens its file as soon as it is parsed.
				if output, err := quietbench(t, "", append(args, "--help")...); err != nil && !strings.Contains(output, "no such file") {
					t.Errorf("%s: quietbench %s: %s", path, line[1], output)
				}
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, page := range files(t, "README.md", "docs/*.md") {
		for _, target := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
