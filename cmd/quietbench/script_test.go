package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

var update = flag.Bool("update", false, "write what the commands print into the scripts' golden files")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"quietbench": main})
}

// TestCommands runs the scripts that need no cluster.
func TestCommands(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/offline"))
}

// TestCommandsInACluster gives each script an API server of its own, with our CRDs and no controllers.
func TestCommandsInACluster(t *testing.T) {
	scripts, err := filepath.Glob("testdata/cluster/*.txtar")
	lab.Check(t, err)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) {
			c := lab.New(t, lab.Options{NoControllerManager: true})
			params := scriptParams("")
			params.Files = []string{script}
			params.Setup = func(env *testscript.Env) error {
				env.Setenv("KUBECONFIG", c.Kubeconfig)
				return nil
			}
			params.Cmds["apply"] = func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(applyWithStatus(t, c, ts.ReadFile(args[0])))
			}
			params.Cmds["add-trials"] = func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(addTrials(t, c)) }
			testscript.Run(t, params)
		})
	}
}

func TestEveryCommandHasAScript(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*/*.txtar")
	lab.Check(t, err)
	var all strings.Builder
	for _, script := range scripts {
		text, err := os.ReadFile(script)
		lab.Check(t, err)
		all.Write(text)
	}
	commands := newRootCommand().Commands()
	for i := 0; i < len(commands); i++ {
		command := commands[i]
		commands = append(commands, command.Commands()...)
		runsIt := regexp.MustCompile(`(?m)^(exec|exits \d+) ` + command.CommandPath() + `\b`)
		if !runsIt.MatchString(all.String()) {
			t.Errorf("no script in testdata runs %s", command.CommandPath())
		}
	}
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	}
}

// exits is the script command "exits CODE PROGRAM ARG...", which runs a program that must fail with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// applyWithStatus applies objects and then their status, which no controller is there to write.
func applyWithStatus(t *testing.T, c *lab.Cluster, text string) error {
	documents, _, err := manifest.Read(strings.NewReader(text), "script")
	if err != nil {
		return err
	}
	for _, document := range documents {
		object, err := document.Unstructured()
		if err != nil {
			return err
		}
		status, hasStatus := object.Object["status"]
		if err := kube.Apply(t.Context(), c.Client, object, "default"); err != nil {
			return err
		}
		if hasStatus {
			object.Object["status"] = status
			if err := c.Client.Status().Update(t.Context(), object); err != nil {
				return err
			}
		}
	}
	return nil
}

// addTrials gives the Benchmark "tcp" six blocks in which the build "new" is 10 % slower than "old".
func addTrials(t *testing.T, c *lab.Cluster) error {
	var benchmark v1alpha1.Benchmark
	if err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "tcp"}, &benchmark); err != nil {
		return err
	}
	for _, trial := range slices.Concat(
		resultstest.Trials("build=old", "build=old", resultstest.Speeds...),
		resultstest.Trials("build=new", "build=old", resultstest.Scaled(0.9, 0.001)...),
	) {
		status := trial.Status
		trial.Spec.BenchmarkUID = benchmark.UID
		if err := c.Client.Create(t.Context(), &trial); err != nil {
			return err
		}
		trial.Status = status
		if err := c.Client.Status().Update(t.Context(), &trial); err != nil {
			return err
		}
	}
	return nil
}
