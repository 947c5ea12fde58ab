// Package preview shows what a plan would do, without running it.
package preview

import (
	"fmt"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/results/humanize"
)

// Summary counts a plan's variants, scenarios and trials, in one sentence.
func Summary(p *plan.Plan) string {
	if p.Benchmark.Spec.History != nil {
		least, most := p.TrialsPerBuild()
		return fmt.Sprintf("%s: a history in %s, %d to %d trials for each new build.",
			p.Benchmark.Name, humanize.Count(len(p.Scenarios), "scenario"), least, most)
	}
	least, most := p.Trials()
	trials := humanize.Count(most, "trial")
	if least < most {
		trials = fmt.Sprintf("%d to %s", least, trials)
	}
	if p.Benchmark.Spec.EveryNode {
		trials += " on each node"
	}
	variants, scenarios := humanize.Count(len(p.Variants), "variant"), humanize.Count(len(p.Scenarios), "scenario")
	return fmt.Sprintf("%s: %s in %s, %s.", p.Benchmark.Name, variants, scenarios, trials)
}

// Forecast adds to Summary the nodes that the trials could use, and how long they would take.
// The pool is nil without a cluster.
func Forecast(p *plan.Plan, pool *placement.Pool, trialTime time.Duration, now time.Time) string {
	text := Summary(p)
	groups := 1
	if request, err := p.Request(); err == nil && pool != nil {
		nodes := placement.NewEvaluator(pool, request, now).Eligible()
		text += " " + describeNodes(nodes)
		groups = max(1, len(nodes)/request.Nodes)
	}
	return text + "\n" + describeDuration(p, trialTime, groups)
}

func describeNodes(names []string) string {
	const maxListed = 10
	switch {
	case len(names) == 0:
		return "No node could run them: see quietbench explain."
	case len(names) > maxListed:
		return fmt.Sprintf("They could use %s, and %d more.", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return "They could use " + strings.Join(names, ", ") + "."
}

func describeDuration(p *plan.Plan, trialTime time.Duration, groups int) string {
	least, most, blocksAtOnce := p.Duration(trialTime, groups)
	total := humanize.Duration(most)
	if least < most {
		total = humanize.Duration(least) + " to " + total
	}
	return fmt.Sprintf("At %s a trial (--trial-time) and %s at a time, that takes about %s.",
		humanize.Duration(trialTime.Seconds()), humanize.Count(blocksAtOnce, "block"), total)
}
