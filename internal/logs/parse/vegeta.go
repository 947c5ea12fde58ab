package parse

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"
)

var vegetaTool = &tool{
	name: "vegeta",
	detect: func(line string) bool {
		return strings.HasPrefix(line, "Requests") && strings.Contains(line, "[total, rate")
	},
	newParser: func() parser { return &vegeta{} },
	detectJSON: func(text []byte) bool {
		return hasKey(text, "latencies") && hasKey(text, "99th") && hasKey(text, "bytes_in")
	},
}

var vegetaRow = regexp.MustCompile(`^(Requests|Duration|Latencies|Status Codes)\s+\[([^\]]+)\]\s*(.*)$`)

// vegetaReport is a report, which with -every is one of several running totals.
type vegetaReport struct {
	loadRun
	// earliest is when the attack began. Only JSON has it.
	earliest string
	// The times are in seconds.
	duration, fastest, slowest float64
}

// continues reports whether both reports are of one attack.
func (r *vegetaReport) continues(earlier *vegetaReport) bool {
	if r.fromJSON || earlier.fromJSON {
		return r.earliest != "" && r.earliest == earlier.earliest
	}
	hasGrown := r.requests >= earlier.requests && r.duration >= earlier.duration
	isWider := r.fastest <= earlier.fastest && r.slowest >= earlier.slowest
	sharesSlowest := r.slowest == earlier.slowest
	// Separate attacks have the same length, or another rate.
	isLonger := r.duration > earlier.duration+0.25
	rateRatio := r.requests / r.duration / (earlier.requests / earlier.duration)
	return hasGrown && isWider && (sharesSlowest || isLonger && math.Abs(rateRatio-1) < 0.25)
}

type vegeta struct {
	loadRuns
	current, last *vegetaReport
}

func (p *vegeta) line(line string, out *output) {
	if line == "Error Set:" && p.current != nil {
		p.finish(p.current, out)
		p.current = nil
	}
	m := vegetaRow.FindStringSubmatch(line)
	if m == nil {
		return
	}
	if m[1] == "Requests" {
		out.begin()
		p.current = &vegetaReport{loadRun: loadRun{rate: math.NaN()}}
	}
	if p.current == nil {
		return
	}
	if m[1] == "Status Codes" {
		for pair := range strings.FieldsSeq(m[3]) {
			code, count := keyValue(pair, ":")
			p.current.countStatus(code, number(count))
		}
		return
	}
	headings := strings.Split(m[2], ", ")
	cells := strings.Split(m[3], ", ")
	for i := range min(len(headings), len(cells)) {
		p.current.cell(m[1], headings[i], cells[i])
	}
}

func (r *vegetaReport) cell(row, heading, text string) {
	switch {
	case heading == "throughput":
		r.rate = number(text)
	case row == "Duration" && heading == "total":
		r.duration = goDurationSeconds(text)
	case row == "Latencies":
		latency := goDurationSeconds(text)
		r.addLatency(heading, latency, seconds)
		switch heading {
		case "min":
			r.fastest = latency
		case "max":
			r.slowest = latency
		}
	}
}

func (p *vegeta) finish(report *vegetaReport, out *output) {
	// Old versions print only the rate of sending.
	if math.IsNaN(report.rate) {
		report.rate = (report.requests - report.errors) / report.duration
	}
	if p.last != nil && report.continues(p.last) {
		*p.last = *report
		out.complete()
		return
	}
	p.last = report
	p.keep(&report.loadRun, out)
}

func (p *vegeta) document(text []byte, out *output) error {
	var doc struct {
		Latencies      map[string]float64
		Earliest       string
		Duration, Wait float64
		Throughput     *float64
		StatusCodes    map[string]float64 `json:"status_codes"`
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	report := &vegetaReport{
		loadRun:  loadRun{rate: math.NaN(), fromJSON: true},
		earliest: doc.Earliest,
		duration: (doc.Duration + doc.Wait) / 1e9,
	}
	if doc.Throughput != nil {
		report.rate = *doc.Throughput
	}
	for _, key := range []string{"min", "mean", "50th", "90th", "95th", "99th", "max"} {
		if latency, ok := doc.Latencies[key]; ok {
			report.addLatency(strings.TrimSuffix(key, "th"), latency, "ns")
		}
	}
	for code, count := range doc.StatusCodes {
		report.countStatus(code, count)
	}
	p.finish(report, out)
	return nil
}
