package localrun

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	commandAxis = "command"
	// buildVariable gives a command its build.
	buildVariable = "QUIETBENCH_BUILD"
	// buildTemplate is never rendered. It tells --build that the workload takes a build.
	buildTemplate = "{{ .build }}"
)

// NewBenchmark compares shell commands with the first of them. With builds it has one command, and compares those.
func NewBenchmark(commands []string, hasBuilds bool) (*v1alpha1.Benchmark, error) {
	if err := checkCommands(commands, hasBuilds); err != nil {
		return nil, err
	}
	benchmark := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Name: "local"}}
	spec := &benchmark.Spec
	spec.Parallelism = 1
	if len(commands) == 1 && !hasBuilds {
		spec.Repetitions = plan.EnoughForAMedian
	}
	spec.Workload.Template = buildTemplate
	values, err := json.Marshal(distinct(commands))
	if err != nil {
		return nil, err
	}
	spec.Matrix = map[string]apiextensionsv1.JSON{commandAxis: {Raw: values}}
	if !hasBuilds {
		spec.Compare = []string{commandAxis}
	}
	return benchmark, nil
}

func checkCommands(commands []string, hasBuilds bool) error {
	for _, command := range commands {
		if strings.TrimSpace(command) == "" {
			return errors.New("a command is empty")
		}
		if strings.HasPrefix(command, "-") {
			return fmt.Errorf("%q is no command: put each command in quotes, together with its arguments", command)
		}
	}
	switch {
	case len(commands) == 0:
		return errors.New("--local needs a command, as in: quietbench run --local './old' './new'")
	case hasBuilds && len(commands) > 1:
		return errors.New("with builds there is one command, which finds its build in $" + buildVariable)
	}
	return nil
}

// distinct adds a comment to a command that comes again, so that it can be compared with itself.
func distinct(commands []string) []string {
	marked := slices.Clone(commands)
	for i, command := range commands {
		if slices.Contains(marked[:i], command) {
			marked[i] = fmt.Sprintf("%s #%d", command, i+1)
		}
	}
	return marked
}

func commandOf(benchmark *v1alpha1.Benchmark, trial *v1alpha1.Trial) shellCommand {
	var command shellCommand
	_ = json.Unmarshal(trial.Spec.Params[commandAxis].Raw, &command.text) // NewBenchmark has encoded it.
	if build := trial.Spec.Build; build != "" {
		command.env = []string{buildVariable + "=" + cmp.Or(benchmark.Spec.BuildValues[build], build)}
	}
	return command
}
