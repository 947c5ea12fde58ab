package parse

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"
)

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
	Sync                     fioJSONFlow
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
	isTotal := func(job fioJSONJob) bool { return job.Name == "All clients" }
	jobs := slices.DeleteFunc(append(doc.Jobs, doc.Clients...), isTotal)
	slices.SortStableFunc(jobs, func(a, b fioJSONJob) int { return a.Group - b.Group })
	for i, job := range jobs {
		if job.Error != 0 {
			out.runFailed(fmt.Sprintf("job %q ended with error %d", job.Name, job.Error))
		}
		if i == 0 || job.Group != jobs[i-1].Group {
			groups = append(groups, map[string][]*fioFlow{})
		}
		group := groups[len(groups)-1]
		for d, f := range []fioJSONFlow{job.Read, job.Write, job.Trim, job.Mixed} {
			started = min(started, doc.Printed-f.Milliseconds)
			if f.IOPS > 0 {
				direction := fioDirections[d]
				flow := f.flow()
				flow.isSum = direction == "mixed" && job.Read.IOPS+job.Write.IOPS+job.Trim.IOPS > 0
				group[direction] = append(group[direction], flow)
			}
		}
		if job.Sync.Latency.Mean > 0 {
			flow := job.Sync.flow()
			// The rate only weights the job's mean latency.
			flow.iops = 1
			group[fioSync] = append(group[fioSync], flow)
		}
	}
	// A report that overlaps the last one is a later total of the same run.
	if p.printed > 0 && started >= p.printed {
		p.end(out)
	}
	*p = fio{groups: groups, firstJob: shorten(lo.FirstOrEmpty(jobs).Name), summed: true, printed: doc.Printed}
	out.complete()
	return nil
}
