package launch

import (
	"errors"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
)

// JoinFleets makes one outcome of several, if all are of everyNode Benchmarks. Otherwise it returns them as they are.
func JoinFleets(outcomes []Outcome) []Outcome {
	if len(outcomes) < 2 || !lo.EveryBy(outcomes, func(o Outcome) bool { return o.EveryNode }) {
		return outcomes
	}
	joined := Outcome{EveryNode: true}
	var documents []*results.Document
	for _, o := range outcomes {
		joined.Gated = joined.Gated || o.Gated
		joined.Failure = errors.Join(joined.Failure, o.Failure)
		if o.Document == nil {
			// It gets an empty column, so that the table does not look complete without it.
			o.Document = results.New(o.Name, nil, nil)
		}
		documents = append(documents, o.Document)
	}
	joined.Document = results.JoinFleets(documents)
	joined.Name = joined.Document.Name
	return []Outcome{joined}
}
