package parse

import (
	"encoding/json"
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
	fioFailure = startsWith("fio: terminating on signal", "fio: io_u error", "fio: pid=", "fio: failed parsing", "fio: job startup hung")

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
					out.add(direction+"_"+percentileName(fmt.Sprint(percent)), sum.percentiles[percent], "ns", "group", group)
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
	// group is the current group's ID, and flows counts those held.
	group string
	flows int
	flow  *fioFlow
	// unit is that of the percentiles being listed, if they are wanted.
	unit string
	// summed is set once "Run status" has closed a report.
	summed bool
	// printed is when the report was, if it is JSON, in Unix milliseconds.
	printed float64
}

func (p *fio) line(line string, out *output) {
	switch {
	case fioFailure(line):
		out.failed(line)
	case strings.HasPrefix(line, "Starting ") && (strings.Contains(line, " process") || strings.Contains(line, " thread")):
		p.end(out)
		out.running = true
	case strings.Contains(line, ": (groupid="):
		p.job(line, out)
	case strings.HasPrefix(line, "Run status group"):
		p.summed, p.flow = true, nil
		out.complete()
	case len(p.groups) > 0 && !p.summed:
		p.detail(line, out)
	}
}

func (p *fio) job(line string, out *output) {
	m := fioJob.FindStringSubmatch(line)
	if m == nil || m[2] != "0" {
		out.failed(line)
		return
	}
	if p.summed {
		// --status-interval prints running totals: the last report counts.
		*p = fio{}
	}
	if len(p.groups) == 0 || m[1] != p.group {
		p.groups, p.group = append(p.groups, map[string][]*fioFlow{}), m[1]
	}
	p.flow, out.running = nil, true
	p.hold(out)
}

// hold counts what is kept until the report ends.
func (p *fio) hold(out *output) {
	if p.flows++; p.flows > maxMetrics {
		out.fail("the report has too many jobs: use --group_reporting")
	}
}

func (p *fio) detail(line string, out *output) {
	if m := fioRates.FindStringSubmatch(line); m != nil {
		iops := number(m[2]) * units[m[3]+"B"].factor
		p.flow = &fioFlow{iops: iops, bandwidth: newMetric("", number(m[4]), m[5]).Value, percentiles: map[float64]float64{}}
		group := p.groups[len(p.groups)-1]
		group[m[1]], p.unit = append(group[m[1]], p.flow), ""
		p.hold(out)
	}
	if p.flow == nil {
		return
	}
	nanoseconds := func(text, unit string) float64 { return newMetric("", number(text), unit).Value * 1e9 }
	if m := fioLatency.FindStringSubmatch(line); m != nil {
		p.flow.latency = nanoseconds(m[2], m[1])
	} else if m := fioHeading.FindStringSubmatch(line); m != nil {
		if p.unit = ""; m[1] == "clat" || m[1] == "lat" && len(p.flow.percentiles) == 0 {
			p.unit = m[2]
		}
	} else if p.unit != "" && line[0] == '|' {
		const fioMaxPercentiles = 20
		for _, m := range fioPercentile.FindAllStringSubmatch(line, fioMaxPercentiles-min(len(p.flow.percentiles), fioMaxPercentiles)) {
			p.flow.percentiles[number(m[1])] = nanoseconds(m[2], p.unit)
		}
	} else {
		p.unit = ""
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

type fioJSONFlow struct {
	IOPS         float64        `json:"iops"`
	Bytes        float64        `json:"bw_bytes"`
	Milliseconds float64        `json:"runtime"`
	Kibibytes    float64        `json:"bw"`
	Latency      fioJSONLatency `json:"lat_ns"`
	Completion   fioJSONLatency `json:"clat_ns"`
}

type fioJSONLatency struct {
	Mean        float64            `json:"mean"`
	Percentiles map[string]float64 `json:"percentile"`
}

type fioJSONJob struct {
	Name                     string `json:"jobname"`
	Group                    int    `json:"groupid"`
	Error                    int
	Read, Write, Trim, Mixed fioJSONFlow
}

func (f fioJSONFlow) flow() *fioFlow {
	flow := &fioFlow{iops: f.IOPS, bandwidth: f.Bytes, latency: f.Latency.Mean, percentiles: map[float64]float64{}}
	if f.Bytes == 0 {
		flow.bandwidth = f.Kibibytes * 1024
	}
	for _, listed := range []map[string]float64{f.Latency.Percentiles, f.Completion.Percentiles} {
		for percent, latency := range listed {
			flow.percentiles[number(percent)] = latency
		}
	}
	return flow
}

func (p *fio) document(text []byte, out *output) error {
	var doc struct {
		Printed float64      `json:"timestamp_ms"`
		Jobs    []fioJSONJob `json:"jobs"`
		Clients []fioJSONJob `json:"client_stats"`
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	var groups fioGroups
	started := doc.Printed
	jobs := slices.DeleteFunc(append(doc.Jobs, doc.Clients...), func(j fioJSONJob) bool { return j.Name == "All clients" })
	slices.SortStableFunc(jobs, func(a, b fioJSONJob) int { return a.Group - b.Group })
	for i, job := range jobs {
		if job.Error != 0 {
			out.failed(fmt.Sprintf("job %q ended with error %d", job.Name, job.Error))
		}
		if i == 0 || job.Group != jobs[i-1].Group {
			groups = append(groups, map[string][]*fioFlow{})
		}
		for d, f := range []fioJSONFlow{job.Read, job.Write, job.Trim, job.Mixed} {
			started = min(started, doc.Printed-f.Milliseconds)
			if group, direction := groups[len(groups)-1], fioDirections[d]; f.IOPS > 0 {
				group[direction] = append(group[direction], f.flow())
			}
		}
	}
	// A report that overlaps the last one is a later total of the same run.
	if p.printed > 0 && started >= p.printed {
		p.end(out)
	}
	*p = fio{groups: groups, summed: true, printed: doc.Printed}
	out.complete()
	return nil
}
