package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// digests lists those of the containers that the template asked for. A registry's name is not part of a digest.
func (r *RunRecord) digests() []string {
	return Distinct(r.Containers, func(c v1alpha1.ContainerRecord) string {
		if c.Injected {
			return ""
		}
		return c.ImageID[strings.LastIndex(c.ImageID, "@")+1:]
	})
}

// withNewestImages drops a variant's successful runs whose digests differ from those of its newest.
// A tag can move while a Benchmark runs, and nodes can have different images under one tag.
func withNewestImages(runs []*RunRecord) []*RunRecord {
	var newest []string
	var kept []*RunRecord
	for _, r := range slices.Backward(runs) {
		digests := r.digests()
		if r.Outcome == v1alpha1.OutcomeSucceeded && len(digests) > 0 {
			if newest == nil {
				newest = digests
			}
			if !slices.Equal(digests, newest) {
				continue
			}
		}
		kept = append(kept, r)
	}
	slices.Reverse(kept)
	return kept
}

// buildImages is what one build ran, in all scenarios.
type buildImages struct {
	build   string
	digests []string
}

func (d *Document) buildImages() []buildImages {
	var runs []*RunRecord
	for _, r := range d.countedRuns() {
		if r.Build != "" && len(r.digests()) > 0 {
			runs = append(runs, r)
		}
	}
	var builds []buildImages
	for _, sameBuild := range lo.PartitionBy(runs, func(r *RunRecord) string { return r.Build }) {
		digests := lo.FlatMap(sameBuild, func(r *RunRecord, _ int) []string { return r.digests() })
		slices.Sort(digests)
		builds = append(builds, buildImages{build: sameBuild[0].Build, digests: slices.Compact(digests)})
	}
	return builds
}

// imageNotes shows each build's digests, and warns of builds that have the same.
func (d *Document) imageNotes() []string {
	builds := d.buildImages()
	users := lo.CountValues(lo.FlatMap(builds, func(b buildImages, _ int) []string { return b.digests }))
	var notes []string
	for _, same := range lo.PartitionBy(builds, func(b buildImages) string { return strings.Join(b.digests, " ") }) {
		// An image that all builds use, such as the client's, says nothing of any.
		digests := lo.Filter(same[0].digests, func(digest string, _ int) bool { return users[digest] < len(builds) })
		if len(digests) == 0 {
			digests = same[0].digests
		}
		shown := strings.Join(lo.Map(digests, func(digest string, _ int) string { return shortDigest(digest) }), ", ")
		names := lo.Map(same, func(b buildImages, _ int) string { return b.build })
		if len(same) == 1 {
			notes = append(notes, fmt.Sprintf("build %s ran the image %s", names[0], shown))
		} else {
			notes = append(notes, fmt.Sprintf("these builds ran the same image, %s: %s", shown, humanize.FirstFew(names)))
		}
	}
	return notes
}

func shortDigest(digest string) string {
	const shown = len("sha256:") + 12
	return digest[:min(len(digest), shown)]
}
