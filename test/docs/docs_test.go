package docs

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/test/lab"
)

const checkout = "../.."

// files reads the checkout's files, by their paths in it.
func files(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(checkout, pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			lab.Check(t, err)
			texts[strings.TrimPrefix(path, checkout+"/")] = string(text)
		}
	}
	return texts
}

func pages(t *testing.T) map[string]string { return files(t, "*.md", "docs/*.md") }

// This needs no lab, so it holds on every machine.
func TestEveryBlockCanBeRunOrHasAReason(t *testing.T) {
	unused := maps.Clone(notRun)
	for path, page := range pages(t) {
		steps, err := readSteps([]byte(page))
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		for _, s := range steps {
			delete(unused, s.title())
		}
	}
	for title := range unused {
		t.Errorf("no page has %q", title)
	}
}

func TestReadSteps(t *testing.T) {
	steps, err := readSteps([]byte("- item\n  ~~~sh\n  a \\\n  b\n  c\n  ~~~\n\nSave this as `x.yaml`:\n\n```yaml\nk: v\n```\n```console\n$ d\ne\n\nf\n$ g\n```\n"))
	lab.Check(t, err)
	want := []step{
		{line: 3, language: shell, text: "a \\\nb"},
		{line: 5, language: shell, text: "c"},
		{line: 11, language: objects, text: "k: v\n", file: "x.yaml"},
		{line: 14, language: console, text: "d", output: "e\n\nf\n"},
		{line: 18, language: console, text: "g"},
	}
	if diff := cmp.Diff(want, steps, cmp.AllowUnexported(step{})); diff != "" {
		t.Error(diff)
	}
	for _, page := range []string{"```\nls\n```", "```python\nprint()\n```", "    indented", "> ```json\n> {}\n> ```", "```console\nno command\n```"} {
		if _, err := readSteps([]byte(page)); err == nil {
			t.Errorf("%q was accepted, and nothing would run it", page)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile("(?s:```.*?```)|" + `\]\(([^)#:]+)(?:#[^)]*)?\)`)
	for path, page := range pages(t) {
		for _, target := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(checkout, filepath.Dir(path), target[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestTheArchitectureShowsEveryPackage(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}}", "./...")
	list.Dir = checkout
	output, err := list.Output()
	lab.Check(t, err)
	page := pages(t)["docs/architecture.md"]
	for path := range strings.FieldsSeq(string(output)) {
		name := strings.TrimPrefix(path, "github.com/quietbench/quietbench/")
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/architecture.md does not show %s", name)
		}
	}
}
