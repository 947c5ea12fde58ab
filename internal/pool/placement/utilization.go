package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// band has an upper limit for each resource, in the order of the usage that it is compared with.
type band []float64

// firstBand returns the index of the first band whose limits all hold, or len(bands) if there is none.
func firstBand(usage []float64, bands []band) int {
	for i, b := range bands {
		if b.exceeded(usage) < 0 {
			return i
		}
	}
	return len(bands)
}

// exceeded returns the index of the first resource that is above its limit, or -1.
func (b band) exceeded(usage []float64) int {
	// A node exactly on a limit that was computed from the mean is not above it.
	const rounding = 1e-9
	for i, limit := range b {
		if usage[i] > limit+rounding {
			return i
		}
	}
	return -1
}

// classes are the names of a classifier's bands, and of what lies above them.
var classes = []v1alpha1.UsageClass{v1alpha1.ClassQuiet, v1alpha1.ClassModerate, v1alpha1.ClassBusy}

// classifier reads and classifies the usage of nodes for one request.
type classifier struct {
	v1alpha1.Utilization
	pool      *Pool
	now       time.Time
	resources []corev1.ResourceName
	// required is the index in classes of the worst class that the request accepts.
	required int
	// ownRequests is what the request's group has on each node, which does not count against it.
	ownRequests map[string]Amounts
	bandsByPool map[string][]band
	// buffer is reused by read.
	buffer []float64
}

func newClassifier(pool *Pool, u v1alpha1.Utilization, group GroupKey, now time.Time) *classifier {
	resources := resourcesOf(u)
	c := &classifier{
		Utilization: u,
		pool:        pool,
		now:         now,
		resources:   resources,
		required:    slices.Index(classes, u.Require),
		ownRequests: map[string]Amounts{},
		bandsByPool: map[string][]band{},
		buffer:      make([]float64, len(resources)),
	}
	for _, member := range pool.Members(group) {
		if member.Node != "" {
			c.ownRequests[member.Node] = c.ownRequests[member.Node].Plus(member.Requests)
		}
	}
	return c
}

// classify returns the node's class, and the index of the first resource that
// makes it worse than required, or -1.
func (c *classifier) classify(node *Node) (class v1alpha1.UsageClass, exceeded int) {
	// bandsOf may call read, so it comes first.
	bands := c.bandsOf(node.Pool())
	usage := c.read(node)
	if usage == nil {
		return v1alpha1.ClassUnknown, -1
	}
	return classes[firstBand(usage, bands)], bands[c.required].exceeded(usage)
}

// overall returns the node's usage averaged over the resources, or +Inf if it is unknown.
func (c *classifier) overall(node *Node) float64 {
	usage := c.read(node)
	if usage == nil {
		return math.Inf(1)
	}
	var sum float64
	for _, percent := range usage {
		sum += percent
	}
	return sum / float64(len(usage))
}

// leastUsedFirst orders nodes by overall usage, and then by name.
func (c *classifier) leastUsedFirst(a, b *Node) int {
	if order := cmp.Compare(c.overall(a), c.overall(b)); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// read returns the percent of allocatable in use for each resource, or nil if
// any is missing or too old. The result is valid until the next call.
func (c *classifier) read(node *Node) []float64 {
	sample := &node.Metrics
	if c.Source == v1alpha1.SourcePrometheus {
		sample = &node.Prometheus
	}
	for i, name := range c.resources {
		allocatable := node.Allocatable(name)
		switch {
		case allocatable == 0:
			c.buffer[i] = 0
		case c.Source == v1alpha1.SourceRequests || name == corev1.ResourcePods:
			requested := node.Requested.Of(name)
			if len(c.ownRequests) > 0 {
				own := c.ownRequests[node.Name]
				requested -= own.Of(name)
			}
			c.buffer[i] = 100 * float64(requested) / float64(allocatable)
		default:
			percent, measured := sample.Percent[name]
			if !measured || !c.now.Before(sample.Expires) {
				return nil
			}
			c.buffer[i] = percent
		}
	}
	return c.buffer
}

// bandsOf returns the limits of Quiet and of Moderate in one pool.
func (c *classifier) bandsOf(pool string) []band {
	if bands, ok := c.bandsByPool[pool]; ok {
		return bands
	}
	origin := make([]float64, len(c.resources))
	if c.Deviation {
		origin = c.meanUsage(pool)
	}
	quiet := make(band, len(c.resources))
	moderate := make(band, len(c.resources))
	for i, name := range c.resources {
		moderate[i] = math.Inf(1)
		if high, ok := c.High[name]; ok {
			moderate[i] = origin[i] + high
		}
		low, hasLow := c.Low[name]
		switch {
		case !hasLow:
			quiet[i] = moderate[i]
		case c.Deviation:
			quiet[i] = max(0, origin[i]-low)
		default:
			quiet[i] = low
		}
	}
	c.bandsByPool[pool] = []band{quiet, moderate}
	return c.bandsByPool[pool]
}

// MeanUsageKey is all that a pool's mean usage depends on, apart from the Pool itself.
type MeanUsageKey struct {
	pool      string
	source    v1alpha1.UsageSource
	resources string
	// second is set for measured usage, whose samples expire with time alone.
	second int64
}

// meanUsage returns the mean of each resource over the whole pool, whichever of its nodes the scheduler offers.
func (c *classifier) meanUsage(pool string) []float64 {
	compute := func() []float64 { return c.computeMeanUsage(pool) }
	dependsOnGroup := len(c.ownRequests) > 0
	if c.pool.CachedMeanUsage == nil || dependsOnGroup {
		return compute()
	}
	key := MeanUsageKey{pool: pool, source: c.Source, resources: fmt.Sprint(c.resources)}
	if c.Source != v1alpha1.SourceRequests {
		key.second = c.now.Unix()
	}
	return c.pool.CachedMeanUsage(key, compute)
}

func (c *classifier) computeMeanUsage(pool string) []float64 {
	means := make([]float64, len(c.resources))
	var count float64
	for _, node := range c.pool.Nodes {
		if node.Pool() != pool {
			continue
		}
		usage := c.read(node)
		if usage == nil {
			continue
		}
		count++
		for i, percent := range usage {
			means[i] += percent
		}
	}
	for i := range means {
		means[i] /= max(count, 1)
	}
	return means
}
