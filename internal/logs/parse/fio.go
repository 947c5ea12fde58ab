package parse

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var fioTool = &tool{
	name:       "fio",
	detect:     func(line string) bool { return fioBanner(line) || fioFailure(line) },
	newParser:  func() parser { return &fio{} },
	detectJSON: func(text []byte) bool { return hasKey(text, "fio version") },
	emptyHint:  "the run failed, or printed the terse format: use --output-format=normal or json",
}

var (
	fioBanner  = contains("): rw=", ": (groupid=")
	fioFailure = startsWith("fio: terminating on signal", "fio: io_u error", "fio: pid=", "fio: failed parsing",
		"fio: job startup hung")

	fioJob        = regexp.MustCompile(`\(groupid=(\d+), jobs=\d+\): err= *(-?\d+)`)
	fioRates      = regexp.MustCompile(`^(read|write|trim|mixed) *: IOPS=([\d.]+)([kM]?), BW=([\d.]+)(\w+/s)`)
	fioLatency    = regexp.MustCompile(`^lat \((\w+)\): min=.* avg= *([\d.]+)`)
	fioHeading    = regexp.MustCompile(`^(\w+) percentiles \((\w+)\)`)
	fioPercentile = regexp.MustCompile(`([\d.]+)th=\[ *(\d+)\]`)

	fioDirections  = []string{"read", "write", "trim", "mixed"}
	fioPercentiles = []float64{50, 95, 99, 99.9}
)

// fioFlow is one direction of I/O. Its latencies are in nanoseconds.
type fioFlow struct {
	iops, bandwidth, latency float64
	percentiles              map[float64]float64
}

// fioGroups holds each job's flows, by reporting group and then by direction.
// The jobs of a group run at the same time; groups run one after another.
type fioGroups []map[string][]*fioFlow

func (g fioGroups) report(out *output) {
	for i, flows := range g {
		group := ""
		if len(g) > 1 {
			group = fmt.Sprint(i)
		}
		var total fioFlow
		for _, direction := range fioDirections {
			if len(flows[direction]) == 0 {
				continue
			}
			sum := sumFioFlows(flows[direction])
			total.iops += sum.iops
			total.bandwidth += sum.bandwidth
			out.add(direction+"_iops", sum.iops, perSecond, "group", group)
			out.add(direction+"_bandwidth", sum.bandwidth, bytesPerSecond, "group", group)
			if sum.latency > 0 {
				out.add(direction+"_latency_mean", sum.latency, "ns", "group", group)
			}
			for _, percent := range slices.Sorted(maps.Keys(sum.percentiles)) {
				// A list of the user's own is short, and all of it is wanted.
				if len(sum.percentiles) < 10 || slices.Contains(fioPercentiles, percent) {
					name := direction + "_" + percentileName(fmt.Sprint(percent))
					out.add(name, sum.percentiles[percent], "ns", "group", group)
				}
			}
		}
		out.headline("iops", total.iops, perSecond, "group", group)
		out.headline("bandwidth", total.bandwidth, bytesPerSecond, "group", group)
	}
}

// sumFioFlows takes the worst job's percentiles, as they cannot be added.
func sumFioFlows(flows []*fioFlow) fioFlow {
	sum := fioFlow{percentiles: map[float64]float64{}}
	for _, f := range flows {
		sum.iops += f.iops
		sum.bandwidth += f.bandwidth
		sum.latency += f.latency * f.iops
		for percent, latency := range f.percentiles {
			sum.percentiles[percent] = max(sum.percentiles[percent], latency)
		}
	}
	sum.latency /= sum.iops
	return sum
}

type fio struct {
	groups fioGroups
	// group is the current group's ID.
	group string
	// kept counts the jobs and flows that are in memory until the report ends.
	kept int
	// flow is the one whose details are being read.
	flow *fioFlow
	// unit is that of the percentiles being listed, if they are wanted.
	unit string
	// summed is set once "Run status" has closed a report.
	summed bool
	// printed is the time of a JSON report, in Unix milliseconds.
	printed float64
}

func fioStart(line string) bool {
	namesWorkers := strings.Contains(line, " process") || strings.Contains(line, " thread")
	return strings.HasPrefix(line, "Starting ") && namesWorkers
}

func (p *fio) line(line string, out *output) {
	switch {
	case fioFailure(line):
		out.runFailed(line)
	case fioStart(line):
		p.end(out)
		out.running = true
	case strings.Contains(line, ": (groupid="):
		p.job(line, out)
	case strings.HasPrefix(line, "Run status group"):
		p.summed = true
		p.flow = nil
		out.complete()
	case len(p.groups) > 0 && !p.summed:
		p.detail(line, out)
	}
}

func (p *fio) job(line string, out *output) {
	m := fioJob.FindStringSubmatch(line)
	if m == nil || m[2] != "0" {
		out.runFailed(line)
		return
	}
	if p.summed {
		// --status-interval prints running totals: the last report counts.
		*p = fio{}
	}
	if len(p.groups) == 0 || m[1] != p.group {
		p.groups = append(p.groups, map[string][]*fioFlow{})
		p.group = m[1]
	}
	p.flow = nil
	out.running = true
	p.countKept(out)
}

// countKept bounds the memory that a report takes.
func (p *fio) countKept(out *output) {
	p.kept++
	if p.kept > maxMetrics {
		out.fail("the report has too many jobs: use --group_reporting")
	}
}

// detail reads a line below a job's heading.
func (p *fio) detail(line string, out *output) {
	if m := fioRates.FindStringSubmatch(line); m != nil {
		p.flow = &fioFlow{
			iops:        number(m[2]) * units[m[3]+"B"].factor,
			bandwidth:   inBaseUnit(m[4], m[5]),
			percentiles: map[float64]float64{},
		}
		group := p.groups[len(p.groups)-1]
		group[m[1]] = append(group[m[1]], p.flow)
		p.unit = ""
		p.countKept(out)
	}
	if p.flow != nil {
		p.latencies(line)
	}
}

func (p *fio) latencies(line string) {
	if m := fioLatency.FindStringSubmatch(line); m != nil {
		p.flow.latency = inBaseUnit(m[2], m[1]) * 1e9
		return
	}
	if m := fioHeading.FindStringSubmatch(line); m != nil {
		// Completion latencies are preferred to total ones.
		wanted := m[1] == "clat" || m[1] == "lat" && len(p.flow.percentiles) == 0
		p.unit = ""
		if wanted {
			p.unit = m[2]
		}
		return
	}
	if p.unit == "" || line[0] != '|' {
		p.unit = ""
		return
	}
	const maxPercentiles = 20
	remaining := max(0, maxPercentiles-len(p.flow.percentiles))
	for _, m := range fioPercentile.FindAllStringSubmatch(line, remaining) {
		p.flow.percentiles[number(m[1])] = inBaseUnit(m[2], p.unit) * 1e9
	}
}

func (p *fio) end(out *output) {
	if p.summed {
		p.groups.report(out)
	} else if len(p.groups) > 0 {
		out.fail("the run was cut off in the middle of its report")
	}
	*p = fio{}
}
