package docs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// Reader takes a page's steps in order, in a directory of its own. That has the
// checkout's deploy and examples, and the files in testdata/PAGE.
type Reader struct {
	// Dir is where the commands run.
	Dir string

	t            testing.TB
	page         string
	env          []string
	placeholders *strings.Replacer
	left         []step
	printed      strings.Builder
}

// Options say what a page takes for granted.
type Options struct {
	Kubeconfig string
	// Programs are put on the PATH, beside quietbench and kubectl.
	Programs []string
	// Placeholders are pairs: a text in a command, and what stands for it here.
	Placeholders []string
}

// Open starts on a page, such as docs/install.md. The test fails if it ends with steps left.
func Open(t testing.TB, page string, options Options) *Reader {
	t.Helper()
	r := &Reader{Dir: t.TempDir(), t: t, page: page, placeholders: strings.NewReplacer(options.Placeholders...)}
	source, err := os.ReadFile(stack.InCheckout(t, page))
	lab.Check(t, err)
	r.left, err = readSteps(source)
	lab.Check(t, err)
	pageFiles := os.DirFS(stack.InCheckout(t, "test/docs/testdata/"+r.name()))
	if err := os.CopyFS(r.Dir, pageFiles); !errors.Is(err, os.ErrNotExist) {
		lab.Check(t, err)
	}
	for _, name := range []string{"deploy", "examples"} {
		lab.Check(t, os.Symlink(stack.InCheckout(t, name), filepath.Join(r.Dir, name)))
	}
	bin, state := t.TempDir(), t.TempDir()
	for _, name := range append([]string{"quietbench", "kubectl"}, options.Programs...) {
		path, err := stack.Find(t.Context(), name)
		lab.Check(t, err)
		lab.Check(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	r.env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "KUBECONFIG="+options.Kubeconfig,
		"KUBECACHEDIR="+state, "HELM_CACHE_HOME="+state, "HELM_CONFIG_HOME="+state, "HELM_DATA_HOME="+state)
	t.Cleanup(func() {
		if len(r.left) > 0 && !t.Failed() && !t.Skipped() {
			t.Errorf("%s:%d: no test ran %q", page, r.left[0].line, r.left[0].title())
		}
	})
	return r
}

func (r *Reader) name() string { return strings.TrimSuffix(filepath.Base(r.page), ".md") }

// UpTo takes the steps before the next one that starts with prefix.
func (r *Reader) UpTo(prefix string) {
	r.t.Helper()
	count := slices.IndexFunc(r.left, func(s step) bool { return strings.HasPrefix(s.text, prefix) })
	if count < 0 {
		r.t.Fatalf("%s has no further step %q", r.page, prefix)
	}
	r.take(count)
}

// Finish takes the remaining steps, and checks that the page's commands have printed these texts.
func (r *Reader) Finish(texts ...string) {
	r.t.Helper()
	r.take(len(r.left))
	for _, text := range texts {
		if !strings.Contains(r.printed.String(), text) {
			r.t.Errorf("%s: %q is missing from:\n%s", r.page, text, &r.printed)
		}
	}
}

func (r *Reader) take(count int) {
	r.t.Helper()
	for _, s := range r.left[:count] {
		if reason, ok := notRun[s.title()]; ok {
			r.t.Logf("%s:%d is not run: %s", r.page, s.line, reason)
		} else if err := r.do(s); err != nil {
			r.t.Fatalf("%s:%d: %v", r.page, s.line, err)
		}
	}
	r.left = r.left[count:]
}

func (r *Reader) do(s step) error {
	if isPipeline(s.file) {
		return r.runPipeline(s)
	}
	if s.file != "" {
		if err := os.WriteFile(filepath.Join(r.Dir, s.file), []byte(s.text), 0o600); err != nil {
			return err
		}
	}
	switch s.language {
	case objects:
		return r.tryObjects(s)
	case runs:
		_, err := r.shell("quietbench compare -", s.text)
		return err
	case sample:
		if !strings.Contains(withoutFigures(r.printed.String()), withoutFigures(s.text)) {
			return fmt.Errorf("no command printed this. They printed:\n%s", &r.printed)
		}
		return nil
	}
	output, err := r.shell(r.placeholders.Replace(s.text), "")
	if diff := cmp.Diff(s.output, output); err == nil && s.language == console && diff != "" {
		return fmt.Errorf("%s prints something else (-shown +printed):\n%s", s.text, diff)
	}
	return err
}

func (r *Reader) shell(command, input string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), "bash", "-o", "pipefail", "-ec", command)
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, r.env, strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	r.printed.Write(output)
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), nil
}

// figure is a word with a digit, or a rate's unit, whose prefix depends on the figure.
var figure = regexp.MustCompile(`\S*(\d|/s)\S*`)

func withoutFigures(text string) string {
	return strings.Join(strings.Fields(figure.ReplaceAllString(text, "")), " ")
}
