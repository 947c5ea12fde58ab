package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	defaultMinRepetitions = 5
	defaultMaxRepetitions = 20
	defaultPrecision      = "2%"
	maxRepetitions        = 1000
)

// ruleOf returns the stopping rule that a Benchmark's repetitions ask for.
func ruleOf(r v1alpha1.Repetitions) (stopping.Rule, error) {
	if err := r.Err(); err != nil {
		return stopping.Rule{}, err
	}
	rule := stopping.Rule{Min: int(r.Min), Max: int(r.Max)}
	rule.Max = cmp.Or(rule.Max, max(defaultMaxRepetitions, rule.Min))
	rule.Min = cmp.Or(rule.Min, min(defaultMinRepetitions, rule.Max))
	if rule.Min < 1 || rule.Max < rule.Min || rule.Max > maxRepetitions {
		return rule, fmt.Errorf("min and max must be in order, from 1 to %d", maxRepetitions)
	}
	digits, isPercent := strings.CutSuffix(cmp.Or(r.Precision, defaultPrecision), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	inRange := percent > 0 && percent <= 100
	if err != nil || !isPercent || !inRange {
		return rule, fmt.Errorf("precision %q must be a percentage, such as 2%%", r.Precision)
	}
	rule.Precision = percent / 100
	return rule, nil
}

// Trials returns how many trials run at least and at most, if none fails. With everyNode that is for each node.
func (p *Plan) Trials() (least, most int) {
	warmups := int(p.Benchmark.Spec.Warmups)
	perRepetition := len(p.Variants) + len(p.Scenarios)*warmups
	if p.Search == nil {
		return perRepetition * p.Rule.Min, perRepetition * p.Rule.Max
	}
	searching := len(p.Scenarios) * p.Search.Proposals * (1 + warmups)
	confirming := p.Search.Budget - p.Search.Proposals
	return searching + perRepetition*p.Rule.Min, searching + perRepetition*confirming/2
}

// Duration estimates the seconds that the trials take, if so many groups can hold nodes at once.
func (p *Plan) Duration(trialTime time.Duration, groups int) (least, most float64, blocksAtOnce int) {
	spec := &p.Benchmark.Spec
	seconds := (trialTime + spec.Pause.Or(0)).Seconds()
	parallel := groups
	if spec.Parallelism != 0 {
		parallel = min(groups, int(spec.Parallelism))
	}
	leastTrials, mostTrials := p.Trials()
	if spec.EveryNode {
		// All the trials run once for each node, with that node as the first of its group.
		nodes := groups * max(1, int(spec.Placement.Nodes))
		seconds *= float64(nodes) / float64(parallel)
		return seconds * float64(leastTrials), seconds * float64(mostTrials), parallel
	}
	blocksAtOnce = min(parallel, len(p.Scenarios)*p.Rule.Min)
	least = seconds * float64(leastTrials) / float64(blocksAtOnce)
	// Past the minimum, a scenario gets one block at a time.
	extra := seconds * float64(mostTrials-leastTrials) / float64(min(parallel, len(p.Scenarios)))
	return least, least + extra, blocksAtOnce
}
