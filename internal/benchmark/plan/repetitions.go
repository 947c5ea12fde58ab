package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	defaultMinRepetitions = 5
	// gatedMinRepetitions is the fewest that give an interval.
	gatedMinRepetitions   = 3
	defaultMaxRepetitions = 20
	maxRepetitions        = 1000
)

// DefaultPrecision is that of repetitions which name none.
const DefaultPrecision = "2%"

// EnoughForAMedian is the default repetitions, but with as many as a median's interval needs.
var EnoughForAMedian = v1alpha1.Repetitions{Min: stats.RunsForAMedian}

// ruleOf returns the stopping rule that a Benchmark's repetitions ask for.
func ruleOf(r v1alpha1.Repetitions, defaultMin int) (stopping.Rule, error) {
	if err := r.Err(); err != nil {
		return stopping.Rule{}, err
	}
	rule := stopping.Rule{Min: int(r.Min), Max: int(r.Max), AlwaysPrecise: r.Precision != ""}
	rule.Max = cmp.Or(rule.Max, max(defaultMaxRepetitions, rule.Min))
	rule.Min = cmp.Or(rule.Min, min(defaultMin, rule.Max))
	if rule.Min < 1 || rule.Max < rule.Min || rule.Max > maxRepetitions {
		return rule, fmt.Errorf("min and max must be in order, from 1 to %d", maxRepetitions)
	}
	digits, isPercent := strings.CutSuffix(cmp.Or(r.Precision, DefaultPrecision), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	inRange := percent > 0 && percent <= 100
	if err != nil || !isPercent || !inRange {
		return rule, fmt.Errorf("precision %q must be a percentage, such as 2%%", r.Precision)
	}
	rule.Precision = percent / 100
	return rule, nil
}

// defaultMinBlocks is lower where a gate on a change may be decided early.
func (p *Plan) defaultMinBlocks() int {
	comparesVariants := len(p.Variants) > len(p.Scenarios)
	spec := &p.Benchmark.Spec
	onlyDecidesGate := spec.Tuning == nil && spec.History == nil && spec.Repetitions.Precision == ""
	if p.Question().Gated() && comparesVariants && onlyDecidesGate {
		return gatedMinRepetitions
	}
	return defaultMinRepetitions
}

// Trials returns how many trials run at least and at most, if none fails. With everyNode that is for each node.
func (p *Plan) Trials() (least, most int) {
	if p.ChecksBuilds() {
		return p.trialsOfChecks()
	}
	perRepetition := len(p.Variants) + len(p.Scenarios)*p.UnmeasuredPerBlock()
	if p.Search == nil {
		return perRepetition * p.Rule.Min, perRepetition * p.Rule.Max
	}
	searching := len(p.Scenarios) * p.Search.Proposals * (1 + p.UnmeasuredPerBlock())
	confirming := max(p.Search.Budget-p.Search.Proposals, 2*p.Rule.Min)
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
	// Past the minimum, the blocks are taken to run in one more round.
	laterAtOnce := min(parallel, len(p.Scenarios)*max(1, p.Rule.Max-p.Rule.Min))
	extra := seconds * float64(mostTrials-leastTrials) / float64(laterAtOnce)
	return least, least + extra, blocksAtOnce
}
