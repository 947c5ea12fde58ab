package plan

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// PinsImages reports whether a current Trial names every image by digest.
// That is false where it cannot be known, as for a kind without pod templates.
func (p *Plan) PinsImages(trial *v1alpha1.Trial) bool {
	rendered, err := p.renderTrial(trial)
	if err != nil || !p.Kind.HasPodTemplates() {
		return false
	}
	var images []string
	collect := func(_ string, pod *corev1.PodTemplateSpec) error {
		images = append(images, imagesOf(&pod.Spec)...)
		return nil
	}
	if err := p.Kind.EachPod(rendered.Workload, collect); err != nil {
		return false
	}
	if rendered.Server != nil {
		if err := p.serverKind.EachPod(rendered.Server, collect); err != nil {
			return false
		}
	}
	return lo.EveryBy(images, func(image string) bool { return strings.Contains(image, "@") })
}

func imagesOf(pod *corev1.PodSpec) []string {
	var images []string
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		images = append(images, container.Image)
	}
	for _, volume := range pod.Volumes {
		if volume.Image != nil {
			images = append(images, volume.Image.Reference)
		}
	}
	return images
}
