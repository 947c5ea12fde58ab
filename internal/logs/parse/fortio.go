package parse

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

var fortioTool = &tool{
	name: "fortio",
	detect: func(line string) bool {
		return fortioBanner(line) || strings.HasPrefix(line, "Aggregated Function Time : ")
	},
	newParser:  func() parser { return &fortio{} },
	detectJSON: func(text []byte) bool { return hasKey(text, "RequestedQPS") && hasKey(text, "ActualQPS") },
}

func fortioBanner(line string) bool {
	return strings.HasPrefix(line, "Fortio ") && strings.Contains(line, " queries per second")
}

var (
	fortioEnded  = regexp.MustCompile(`^Ended after \S+ : \d+ calls\. qps=(\S+)$`)
	fortioTimes  = regexp.MustCompile(`^Aggregated Function Time : count (\d+) avg (\S+) \S+ \S+ min (\S+) max (\S+)`)
	fortioErrors = regexp.MustCompile(`^Error cases : (?:count (\d+)|no data)`)
	fortioCode   = regexp.MustCompile(`^(?:Code|tcp|udp|Health|Ping) +(.+) : (\d+)(?: \(.*%\))?$`)
	fortioDone   = regexp.MustCompile(`^All done \d+ calls .* ([\d.]+) qps$`)
)

// fortioFailed tells the result codes of failed calls, for HTTP, TCP, UDP and gRPC.
func fortioFailed(code string) bool { return code != "OK" && code != "SERVING" && isErrorStatus(code) }

type fortio struct {
	loadRuns
	run loadRun
	// inCallTimes is set within the histogram of all calls. Those of sleeps, errors and connections look the same.
	inCallTimes bool
	// countedErrors is set if fortio has counted the errors itself, as newer versions do.
	countedErrors bool
}

func (p *fortio) line(line string, out *output) {
	if strings.Contains(line, " : count ") {
		p.inCallTimes = false
	}
	if target, ok := strings.CutPrefix(line, "# target "); ok && p.inCallTimes {
		percent, latency := keyValue(target, " ")
		p.run.addLatency(percent, number(latency), seconds)
	} else if fortioBanner(line) {
		out.begin()
	} else if strings.HasPrefix(line, "Aborting because") {
		out.runFailed(line)
	} else if m := fortioEnded.FindStringSubmatch(line); m != nil {
		p.run.rate = number(m[1])
	} else if m := fortioTimes.FindStringSubmatch(line); m != nil {
		p.run.requests = number(m[1])
		p.run.addLatency("mean", number(m[2]), seconds)
		p.run.addLatency("min", number(m[3]), seconds)
		p.run.addLatency("max", number(m[4]), seconds)
		p.inCallTimes = true
		out.running = true
	} else if out.running {
		p.outcome(line, out)
	}
}

// outcome reads what follows the histogram.
func (p *fortio) outcome(line string, out *output) {
	if m := fortioErrors.FindStringSubmatch(line); m != nil {
		p.run.errors = number("0" + m[1])
		p.countedErrors = true
	} else if m := fortioCode.FindStringSubmatch(line); m != nil {
		if !p.countedErrors && fortioFailed(m[1]) {
			p.run.errors += number(m[2])
		}
	} else if m := fortioDone.FindStringSubmatch(line); m != nil {
		// The earlier rate has five digits, and this one has one decimal.
		run := p.run
		if run.rate == 0 || run.rate >= 10000 {
			run.rate = number(m[1])
		}
		p.keep(&run, out)
		*p = fortio{loadRuns: p.loadRuns}
	}
}

func (p *fortio) document(text []byte, out *output) error {
	var doc struct {
		ActualQPS         float64
		DurationHistogram struct {
			Count, Min, Max, Avg float64
			Percentiles          []struct{ Percentile, Value float64 }
		}
		ErrorsDurationHistogram *struct{ Count float64 }
		RetCodes                map[string]float64
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	times := doc.DurationHistogram
	run := &loadRun{rate: doc.ActualQPS, requests: times.Count, fromJSON: true}
	run.addLatency("mean", times.Avg, seconds)
	run.addLatency("min", times.Min, seconds)
	run.addLatency("max", times.Max, seconds)
	for _, point := range times.Percentiles {
		run.addLatency(fmt.Sprint(point.Percentile), point.Value, seconds)
	}
	for code, count := range doc.RetCodes {
		if fortioFailed(code) {
			run.errors += count
		}
	}
	if doc.ErrorsDurationHistogram != nil {
		run.errors = doc.ErrorsDurationHistogram.Count
	}
	p.keep(run, out)
	return nil
}
