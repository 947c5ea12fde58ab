package preview

import (
	"context"
	"fmt"
	"runtime"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Variant is a variant with the objects that its first trial would create.
type Variant struct {
	Name    string          `json:"name"`
	Params  v1alpha1.Params `json:"params"`
	Profile string          `json:"profile"`
	Build   string          `json:"build"`
	Object  map[string]any  `json:"object"`
	Server  map[string]any  `json:"server,omitempty"`
	Setup   map[string]any  `json:"setup,omitempty"`
}

// Variants renders every variant of the plans, on all cores, and returns what encode makes of each.
// It keeps only the encoded form, because the objects of a large plan would not fit in memory.
func Variants(plans []*plan.Plan, encode func(Variant) ([]byte, error)) ([][]byte, error) {
	var all [][]byte
	for _, p := range plans {
		encoded, err := encodePlan(p, encode)
		if err != nil {
			return nil, fmt.Errorf("in %q: %w", p.Benchmark.Name, err)
		}
		all = append(all, encoded...)
	}
	return all, nil
}

func encodePlan(p *plan.Plan, encode func(Variant) ([]byte, error)) ([][]byte, error) {
	encoded := make([][]byte, len(p.Variants))
	errs := make([]error, len(p.Variants))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(p.Variants) && failed.Err() == nil; i++ {
		group.Go(func() error {
			encoded[i], errs[i] = encodeVariant(p, p.Variants[i], encode)
			return errs[i]
		})
	}
	if err := group.Wait(); err != nil {
		// The error of the first variant is the same on every run. Wait's is whichever came first in time.
		return nil, lo.CoalesceOrEmpty(errs...)
	}
	return encoded, nil
}

func encodeVariant(p *plan.Plan, variant *matrix.Variant, encode func(Variant) ([]byte, error)) ([]byte, error) {
	rendered, err := p.Render(variant)
	if err != nil {
		return nil, err
	}
	shown := Variant{
		Name:    variant.Name,
		Params:  rendered.Trial.Spec.Params,
		Profile: rendered.Trial.Spec.Profile,
		Build:   rendered.Trial.Spec.Build,
		Object:  rendered.Workload.Object,
	}
	if rendered.Server != nil {
		shown.Server = rendered.Server.Object
	}
	if rendered.Setup != nil {
		shown.Setup = rendered.Setup.Object
	}
	return encode(shown)
}
