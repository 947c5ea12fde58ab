package placement

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Sample is measured usage.
type Sample struct {
	Percent v1alpha1.Percentages
	// Stale is when the sample stops counting.
	Stale time.Time
}

// Band has a ceiling for each resource, in the order of the usage that it is compared with.
type Band []float64

// Classify returns the first band whose ceilings all hold, or len(bands) if none does.
func Classify(usage []float64, bands []Band) int {
	for i, band := range bands {
		if band.exceeded(usage) < 0 {
			return i
		}
	}
	return len(bands)
}

// exceeded returns the first resource that is above its ceiling, or -1.
func (b Band) exceeded(usage []float64) int {
	// A node exactly on a limit that was computed from the mean is not above it.
	const rounding = 1e-9
	for i, ceiling := range b {
		if usage[i] > ceiling+rounding {
			return i
		}
	}
	return -1
}

// withDefaults fills in and checks a placement's utilization.
func withDefaults(given *v1alpha1.Utilization) (v1alpha1.Utilization, error) {
	var u v1alpha1.Utilization
	if given != nil {
		u = *given
	}
	if len(u.Low) == 0 && len(u.High) == 0 {
		if u.Deviation {
			return u, errors.New("deviation needs low or high")
		}
		u.Low, u.High = v1alpha1.Percentages{corev1.ResourceCPU: 20}, v1alpha1.Percentages{corev1.ResourceCPU: 50}
	}
	switch u.Source {
	case "":
		u.Source = v1alpha1.SourceRequests
	case v1alpha1.SourceRequests, v1alpha1.SourceMetrics, v1alpha1.SourcePrometheus:
	default:
		return u, fmt.Errorf("unknown source %q: use Requests, Metrics or Prometheus", u.Source)
	}
	switch u.Require {
	case "":
		u.Require = v1alpha1.ClassModerate
	case v1alpha1.ClassQuiet, v1alpha1.ClassModerate:
	default:
		return u, fmt.Errorf("require is %q: use Quiet or Moderate", u.Require)
	}
	for _, name := range resourcesOf(u) {
		if err := checkThresholds(u, name); err != nil {
			return u, err
		}
	}
	return u, nil
}

func checkThresholds(u v1alpha1.Utilization, name corev1.ResourceName) error {
	basic := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourcePods
	if err := selector.CheckResource(name); err != nil {
		return err
	}
	low := u.Low[name]
	high, hasHigh := u.High[name]
	switch {
	case !basic && u.Source == v1alpha1.SourceMetrics:
		return fmt.Errorf("the metrics API does not measure %s", name)
	case min(low, high) < 0 || max(low, high) > 100:
		return fmt.Errorf("the thresholds for %s must be from 0 to 100", name)
	case hasHigh && !u.Deviation && low > high:
		return fmt.Errorf("low is above high for %s", name)
	}
	return nil
}

func resourcesOf(u v1alpha1.Utilization) []corev1.ResourceName {
	names := slices.AppendSeq(slices.Collect(maps.Keys(u.Low)), maps.Keys(u.High))
	slices.Sort(names)
	return slices.Compact(names)
}

// classes are the names of the gauge's bands, and of what lies above them.
var classes = []v1alpha1.UsageClass{v1alpha1.ClassQuiet, v1alpha1.ClassModerate, v1alpha1.ClassBusy}

// gauge reads and classifies the usage of nodes for one request.
type gauge struct {
	v1alpha1.Utilization
	pool      *Pool
	now       time.Time
	resources []corev1.ResourceName
	// required indexes classes.
	required int
	// own is what the asking group requests on each node, which does not count against it.
	own     map[string]Amounts
	bands   map[string][]Band
	reading []float64
}

func newGauge(pool *Pool, u v1alpha1.Utilization, group GroupKey, now time.Time) *gauge {
	g := &gauge{Utilization: u, pool: pool, now: now, resources: resourcesOf(u), own: map[string]Amounts{}, bands: map[string][]Band{}}
	g.reading, g.required = make([]float64, len(g.resources)), slices.Index(classes, u.Require)
	for _, member := range pool.Members(group) {
		if member.Node != "" {
			g.own[member.Node] = g.own[member.Node].Plus(1, member.Requests)
		}
	}
	return g
}

// read returns percent of allocatable for each resource, valid until the next
// call, or nil if any is missing or stale.
func (g *gauge) read(node *Node) []float64 {
	sample := &node.Metrics
	if g.Source == v1alpha1.SourcePrometheus {
		sample = &node.Prometheus
	}
	for i, name := range g.resources {
		allocatable := node.Allocatable.Of(name)
		switch {
		case allocatable == 0:
			g.reading[i] = 0
		case g.Source == v1alpha1.SourceRequests || name == corev1.ResourcePods:
			requested := node.Requested.Of(name)
			if len(g.own) > 0 {
				own := g.own[node.Name]
				requested -= own.Of(name)
			}
			g.reading[i] = 100 * float64(requested) / float64(allocatable)
		default:
			percent, measured := sample.Percent[name]
			if !measured || !g.now.Before(sample.Stale) {
				return nil
			}
			g.reading[i] = percent
		}
	}
	return g.reading
}

// bandsOf returns the ceilings of Quiet and of Moderate in one pool.
func (g *gauge) bandsOf(pool string) []Band {
	if bands, ok := g.bands[pool]; ok {
		return bands
	}
	quiet, moderate := make(Band, len(g.resources)), make(Band, len(g.resources))
	means := g.means(pool)
	for i, name := range g.resources {
		moderate[i] = math.Inf(1)
		if high, ok := g.High[name]; ok {
			moderate[i] = means[i] + high
		}
		quiet[i] = moderate[i]
		if low, ok := g.Low[name]; ok && g.Deviation {
			quiet[i] = max(0, means[i]-low)
		} else if ok {
			quiet[i] = low
		}
	}
	g.bands[pool] = []Band{quiet, moderate}
	return g.bands[pool]
}

// means is what thresholds are measured from: zero, or the mean of the whole
// pool, whichever of its nodes the scheduler happens to offer.
func (g *gauge) means(pool string) []float64 {
	means := make([]float64, len(g.resources))
	if !g.Deviation {
		return means
	}
	// Samples go stale with time alone, so a mean of them serves for that second only.
	key := fmt.Sprint(pool, " ", g.Source, g.resources)
	type mean struct {
		second int64
		values []float64
	}
	if known, ok := g.pool.means.Load(key); ok && len(g.own) == 0 && (g.Source == v1alpha1.SourceRequests || known.(mean).second == g.now.Unix()) {
		return known.(mean).values
	}
	var count float64
	for _, node := range g.pool.Nodes {
		if node.Pool() != pool {
			continue
		}
		if usage := g.read(node); usage != nil {
			count++
			for i, percent := range usage {
				means[i] += percent
			}
		}
	}
	for i := range means {
		means[i] /= max(count, 1)
	}
	if len(g.own) == 0 {
		g.pool.means.Store(key, mean{g.now.Unix(), means})
	}
	return means
}

// classify returns the node's class and, if that is worse than required, the first resource at fault.
func (g *gauge) classify(node *Node) (class v1alpha1.UsageClass, fault int) {
	bands := g.bandsOf(node.Pool())
	usage := g.read(node)
	if usage == nil {
		return v1alpha1.ClassUnknown, -1
	}
	return classes[Classify(usage, bands)], bands[g.required].exceeded(usage)
}

// mean is the utilization that nodes are ranked by. Unknown ranks last.
func (g *gauge) mean(node *Node) float64 {
	usage := g.read(node)
	if usage == nil {
		return math.Inf(1)
	}
	var sum float64
	for _, percent := range usage {
		sum += percent
	}
	return sum / float64(len(usage))
}
