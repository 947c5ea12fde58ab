package bundle

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/samber/lo"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/cli/manifest"
)

// notExpanded keeps the kubelet from taking $(NAME) for a variable, and $$ for $.
var notExpanded = strings.NewReplacer("$$", "$$$$", "$(", "$$(")

// JobOf returns a Job that runs a command in an image. Without a command, it runs the image's own.
func JobOf(image string, command []string) (manifest.Document, error) {
	if len(command) == 1 && strings.Contains(command[0], " ") {
		return manifest.Document{}, fmt.Errorf(
			"%q would be the name of a program: leave out the quotes, or write -- sh -c 'COMMAND'", command[0])
	}
	repository, _, _ := strings.Cut(path.Base(image), "@")
	repository, _, _ = strings.Cut(repository, ":")

	job := &batchv1.Job{}
	job.SetGroupVersionKind(batchv1.SchemeGroupVersion.WithKind("Job"))
	job.Name = repository
	job.Spec.Template.Spec.Containers = []corev1.Container{{
		Name:    "benchmark",
		Image:   image,
		Command: lo.Map(command, func(word string, _ int) string { return notExpanded.Replace(word) }),
	}}
	text, err := json.Marshal(job)
	return manifest.Document{TypeMeta: job.TypeMeta, Name: job.Name, File: "--image", JSON: text}, err
}
