package parse

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var fioTool = &tool{
	name:       "fio",
	detect:     func(line string) bool { return fioBanner(line) || fioFailure(line) || fioServer(line) },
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
	fioRuntime    = regexp.MustCompile(`/(\d+)msec\)`)
	fioIssued     = regexp.MustCompile(`^issued rwts?: total=(\d+),(\d+),(\d+)`)
	fioVersion2   = regexp.MustCompile(`^(?:read|write|trim|mixed) *: io=.* iops=`)
	fioLatency    = regexp.MustCompile(`^(?:lat|sync) \((\w+)\): min=.* avg= *([\d.]+)`)
	fioHeading    = regexp.MustCompile(`^(\w+) percentiles \((\w+)\)`)
	fioPercentile = regexp.MustCompile(`([\d.]+)th=\[ *(\d+)\]`)

	fioDirections  = []string{"read", "write", "trim", "mixed"}
	fioPercentiles = []float64{50, 95, 99, 99.9}
)

// fioSync stands beside the directions for fsync and its like, which have latencies but no rates.
const fioSync = "sync"

// fioServer accepts the line that --client prints for each server.
func fioServer(line string) bool {
	return strings.HasPrefix(line, "hostname=") && strings.Contains(line, ", fio=")
}

// fioFlow is one direction of I/O. Its latencies are in nanoseconds.
type fioFlow struct {
	iops, bandwidth, latency float64
	percentiles              map[float64]float64
	// isSum is set for a mixed flow that repeats the job's other flows, as with unified_rw_reporting=both.
	isSum bool
	// milliseconds is how long the flow ran.
	milliseconds float64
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
			for _, flow := range flows[direction] {
				if !flow.isSum {
					total.iops += flow.iops
					total.bandwidth += flow.bandwidth
				}
			}
			out.add(direction+"_iops", sum.iops, perSecond, "group", group)
			out.add(direction+"_bandwidth", sum.bandwidth, bytesPerSecond, "group", group)
			sum.reportLatencies(direction, group, out)
		}
		sumFioFlows(flows[fioSync]).reportLatencies(fioSync, group, out)
		out.headline("iops", total.iops, perSecond, "group", group)
		out.headline("bandwidth", total.bandwidth, bytesPerSecond, "group", group)
	}
}

func (f fioFlow) reportLatencies(direction, group string, out *output) {
	if f.latency > 0 {
		out.add(direction+"_latency_mean", f.latency, "ns", "group", group)
	}
	for _, percent := range slices.Sorted(maps.Keys(f.percentiles)) {
		// A list of the user's own is short, and all of it is wanted.
		if len(f.percentiles) < 10 || slices.Contains(fioPercentiles, percent) {
			name := direction + "_" + percentileName(fmt.Sprint(percent))
			out.add(name, f.percentiles[percent], "ns", "group", group)
		}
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
	// firstJob is a name.
	firstJob string
	// groupIDs are those of the groups, and group is the index of the current one.
	groupIDs []string
	group    int
	// jobFlows are the current job's, by direction. It is nil outside of a job.
	jobFlows map[string]*fioFlow
	// servers counts those of --client, and reports how many have sent their part of the report.
	servers, reports int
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
	case fioServer(line):
		if p.summed {
			p.end(out)
		}
		p.servers++
		out.running = true
	case strings.HasPrefix(line, "All clients: (groupid="):
		// This repeats the jobs, without their groups and percentiles.
		p.jobFlows = nil
		if p.servers == 0 {
			out.fail("the log lacks its start, which lists the servers")
		}
	case strings.Contains(line, ": (groupid="):
		p.job(line, out)
	case strings.HasPrefix(line, "Run status group"):
		p.jobFlows = nil
		if strings.HasPrefix(line, "Run status group 0 ") {
			p.reports++
		}
		if p.servers <= 1 || p.reports >= p.servers {
			p.summed = true
			out.complete()
		}
	case p.jobFlows != nil:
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
		*p = fio{servers: p.servers}
	}
	name, _, _ := strings.Cut(line, ": (groupid=")
	p.firstJob = cmp.Or(p.firstJob, shorten(name))
	p.group = slices.Index(p.groupIDs, m[1])
	if p.group < 0 {
		p.group = len(p.groups)
		p.groups = append(p.groups, map[string][]*fioFlow{})
		p.groupIDs = append(p.groupIDs, m[1])
	}
	p.jobFlows = map[string]*fioFlow{}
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
		flow := &fioFlow{
			iops:      number(m[2]) * units[m[3]+"B"].factor,
			bandwidth: inBaseUnit(m[4], m[5]),
			isSum:     m[1] == "mixed" && len(p.jobFlows) > 0,
		}
		if runtime := fioRuntime.FindStringSubmatch(line); runtime != nil {
			flow.milliseconds = number(runtime[1])
		}
		p.startFlow(m[1], flow, out)
	} else if strings.HasPrefix(line, "fsync/fdatasync/") {
		// The rate only weights the job's mean latency.
		p.startFlow(fioSync, &fioFlow{iops: 1}, out)
	} else if m := fioIssued.FindStringSubmatch(line); m != nil {
		p.issued(number(m[1]), number(m[2]), number(m[3]))
	} else {
		p.otherDetail(line, out)
	}
}

func (p *fio) otherDetail(line string, out *output) {
	switch {
	case fioVersion2.MatchString(line):
		out.fail("this version of fio is too old for its text to be read: use 3.0 or later, or --output-format=json")
	case strings.HasPrefix(line, "mixed:"):
		// Some versions print an empty sum, whose details must not count for the flow before it.
		p.flow = nil
	case p.flow != nil:
		p.latencies(line)
	}
}

func (p *fio) startFlow(direction string, flow *fioFlow, out *output) {
	flow.percentiles = map[float64]float64{}
	group := p.groups[p.group]
	group[direction] = append(group[direction], flow)
	p.jobFlows[direction] = flow
	p.flow = flow
	p.unit = ""
	p.countKept(out)
}

// issued works out the rates below 1, which fio prints as 0.
func (p *fio) issued(reads, writes, trims float64) {
	for i, count := range []float64{reads, writes, trims, reads + writes + trims} {
		flow := p.jobFlows[fioDirections[i]]
		if flow != nil && flow.iops == 0 && flow.milliseconds > 0 {
			flow.iops = 1000 * count / flow.milliseconds
		}
	}
}

func (p *fio) latencies(line string) {
	if m := fioLatency.FindStringSubmatch(line); m != nil {
		p.flow.latency = inBaseUnit(m[2], m[1]) * 1e9
		return
	}
	if m := fioHeading.FindStringSubmatch(line); m != nil {
		// Completion latencies are preferred to total ones.
		wanted := m[1] == "clat" || m[1] == fioSync || m[1] == "lat" && len(p.flow.percentiles) == 0
		p.unit = ""
		if wanted {
			p.unit = m[2]
		}
		return
	}
	if p.unit == "" || line[0] != '|' {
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
		out.test = p.firstJob
		p.groups.report(out)
	} else if len(p.groups) > 0 {
		out.fail("the run was cut off in the middle of its report")
	}
	*p = fio{}
}
