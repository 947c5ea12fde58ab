package parse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var k6Tool = &tool{
	name:      "k6",
	detect:    isK6Line,
	newParser: func() parser { return &k6{} },
	detectJSON: func(text []byte) bool {
		return hasKey(text, "metrics") && (hasKey(text, "http_req_duration") || hasKey(text, "iteration_duration"))
	},
}

var (
	k6Row      = regexp.MustCompile(`^(?:([✓✗]) +)?(\w+)\.{2,}: +(.*)$`)
	k6FirstRow = regexp.MustCompile(`^(?:[✓✗] +)?(?:checks\.+: +\S+%|(?:data_received|http_req_\w+)\.+: )`)
	k6Counter  = regexp.MustCompile(`^(\d+) +([\d.]+)/s$`)
	k6Share    = regexp.MustCompile(`^[\d.]+% +(?:✓ +(\d+) +✗ +(\d+)|(\d+) out of (\d+))$`)
	k6Stopped  = contains("thresholds on metrics", "thresholds have failed", "test run was aborted", "test aborted")
)

func k6Banner(line string) bool {
	return strings.HasPrefix(line, "scenarios: (") && strings.Contains(line, " max VUs")
}

func isK6Line(line string) bool {
	isRow := strings.Contains(line, "..: ") && k6FirstRow.MatchString(line)
	return isRow || k6Banner(line) || line == "█ THRESHOLDS" || line == "█ TOTAL RESULTS"
}

// k6Metric is a row of the summary. Which fields it has depends on the metric's type.
type k6Metric struct {
	count, rate   float64
	passes, fails float64
	trend         []k6Statistic
}

type k6Statistic struct {
	name  string
	value float64
	unit  string
}

// k6Summary has the metrics by k6's names.
type k6Summary map[string]k6Metric

// k6Metrics are those that make up a result.
var k6Metrics = []string{
	"http_reqs", "http_req_failed", "http_req_duration", "grpc_req_duration",
	"iterations", "iteration_duration", "dropped_iterations", "checks", "checks_succeeded",
}

// run counts HTTP requests, or iterations if the script makes none.
func (s k6Summary) run() *loadRun {
	work, isHTTP := s["http_reqs"]
	times := s["http_req_duration"]
	if !isHTTP {
		work = s["iterations"]
		times = s["iteration_duration"]
		if grpc, ok := s["grpc_req_duration"]; ok {
			times = grpc
		}
	}
	run := &loadRun{rate: work.rate, requests: work.count}
	for _, statistic := range times.trend {
		run.addLatency(statistic.name, statistic.value, statistic.unit)
	}
	if isHTTP {
		run.add("iteration_rate", s["iterations"].rate, perSecond)
	}
	failedChecks := s["checks"].fails + s["checks_succeeded"].fails
	run.add("failed_checks", failedChecks, "")
	run.add("dropped_iterations", s["dropped_iterations"].count, "")
	// Without k6's own count of failures, the script's checks are the only sign of them.
	run.errors = failedChecks
	if failed, ok := s["http_req_failed"]; ok {
		run.errors = failed.passes
	}
	return run
}

type k6 struct {
	loadRuns
	summary k6Summary
	// started is set from the banner until a summary.
	started bool
	// section is the last heading. Groups and scenarios repeat the metrics of the whole run.
	section string
	// exceptions counts the iterations that the script's errors ended. k6 counts them as complete.
	exceptions float64
}

func (p *k6) line(line string, out *output) {
	isError := strings.Contains(line, "level=error") || strings.HasPrefix(line, "ERRO[")
	switch {
	case isError && k6Stopped(line):
		out.runFailed(line)
	case isError && strings.Contains(line, "source=stacktrace"):
		p.exceptions++
	case k6Banner(line):
		p.checkWhole(out)
		p.started = true
		p.section = ""
	case strings.HasPrefix(line, "█ "):
		p.section = line
	case p.section == "█ THRESHOLDS" && strings.HasPrefix(line, "✗ "):
		out.runFailed("a threshold was crossed: " + line)
	case strings.HasPrefix(p.section, "█ GROUP: "), strings.HasPrefix(p.section, "█ SCENARIO: "):
	case strings.Contains(line, "..: "):
		if m := k6Row.FindStringSubmatch(line); m != nil {
			p.row(m[1], m[2], m[3], out)
		}
	}
}

func (p *k6) row(mark, name, text string, out *output) {
	if mark == "✗" {
		out.runFailed("a threshold on " + name + " was crossed")
	}
	if !slices.Contains(k6Metrics, name) {
		return
	}
	if _, repeated := p.summary[name]; repeated {
		p.closeSummary(out)
	}
	if p.summary == nil {
		p.summary = k6Summary{}
	}
	p.summary[name] = readK6Metric(text)
}

func readK6Metric(text string) k6Metric {
	if m := k6Counter.FindStringSubmatch(text); m != nil {
		return k6Metric{count: number(m[1]), rate: number(m[2])}
	}
	if m := k6Share.FindStringSubmatch(text); m != nil {
		if m[1] != "" {
			return k6Metric{passes: number(m[1]), fails: number(m[2])}
		}
		return k6Metric{passes: number(m[3]), fails: number(m[4]) - number(m[3])}
	}
	var metric k6Metric
	for pair := range strings.FieldsSeq(text) {
		name, value := keyValue(pair, "=")
		metric.trend = append(metric.trend, k6Statistic{name: name, value: goDurationSeconds(value), unit: seconds})
	}
	return metric
}

// closeSummary keeps the summary that has been read. Its row of iterations comes after those of HTTP.
func (p *k6) closeSummary(out *output) {
	if p.summary == nil {
		return
	}
	if p.summary["iterations"].count == 0 {
		out.fail("the summary has no iterations: none was completed, or the log was cut off")
	}
	p.finish(p.summary, false, out)
	p.summary = nil
}

func (p *k6) finish(summary k6Summary, fromJSON bool, out *output) {
	iterations := summary["iterations"].count
	if p.exceptions > maxErrorShare*iterations {
		out.runFailed(fmt.Sprintf("the script threw %.0f exceptions in %.0f iterations", p.exceptions, iterations))
	}
	run := summary.run()
	run.fromJSON = fromJSON
	p.keep(run, out)
	p.started = false
	p.exceptions = 0
}

func (p *k6) checkWhole(out *output) {
	p.closeSummary(out)
	if p.started {
		out.fail("the log has no summary: the run was cut off, or the script or a flag turns the summary off")
	}
}

func (p *k6) end(out *output) {
	p.checkWhole(out)
	p.loadRuns.end(out)
}
