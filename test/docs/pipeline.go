package docs

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const gitLabFile = ".gitlab-ci.yml"

func isPipeline(file string) bool {
	return file == gitLabFile || strings.HasPrefix(file, ".github/workflows/")
}

// runPipeline runs the quietbench commands of a CI service's file. The others need that service.
func (r *Reader) runPipeline(s step) error {
	read := gitHubCommands
	if s.file == gitLabFile {
		read = gitLabCommands
	}
	commands, err := read([]byte(s.text))
	if err != nil {
		return err
	}
	commands = slices.DeleteFunc(commands, func(command string) bool { return !strings.HasPrefix(command, "quietbench ") })
	if len(commands) == 0 {
		return errors.New("no job has a quietbench command")
	}
	for _, command := range commands {
		if _, err := r.shell(r.placeholders.Replace(command), ""); err != nil {
			return err
		}
	}
	return nil
}

func gitHubCommands(text []byte) (commands []string, err error) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	err = yaml.Unmarshal(text, &workflow)
	for _, name := range slices.Sorted(maps.Keys(workflow.Jobs)) {
		for _, step := range workflow.Jobs[name].Steps {
			commands = append(commands, strings.TrimPrefix(step.Run, "exec "))
		}
	}
	return commands, err
}

func gitLabCommands(text []byte) (commands []string, err error) {
	var jobs map[string]struct{ Script []string }
	err = yaml.Unmarshal(text, &jobs)
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		commands = append(commands, jobs[name].Script...)
	}
	return commands, err
}
