package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// passingNoise is longer than an image pull or a node's start keeps it noisy.
const passingNoise = 5 * time.Minute

func (d *doctor) checkQuiet(ctx context.Context) error {
	var benches v1alpha1.BenchNodeList
	if err := d.client.List(ctx, &benches); err != nil {
		return err
	}
	problems := describeLastingNoise(benches.Items, d.now)
	if len(problems) == 0 {
		return nil
	}
	return &fault{
		problem: strings.Join(problems, "; "),
		fix: "stop or move what is named; or, in the chart's agent.extraArgs, " +
			"list it under --ignore-noise-from or raise the limit (docs/agent.md)",
	}
}

// describeLastingNoise has a sentence for each node that takes no trials because it does not become quiet.
func describeLastingNoise(benches []v1alpha1.BenchNode, now time.Time) []string {
	var problems []string
	for _, bench := range benches {
		cause := benchnode.Noise(&bench, now)
		if cause == "" {
			continue
		}
		since := meta.FindStatusCondition(bench.Status.Conditions, v1alpha1.ConditionQuiet).LastTransitionTime
		if lasted := now.Sub(since.Time); lasted >= passingNoise {
			problems = append(problems,
				fmt.Sprintf("%s has not been quiet for %v: %s", bench.Name, lasted.Round(time.Minute), cause))
		}
	}
	return problems
}
