package parse

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// maxErrorShare is the share of errors above which the rate is not that of the
// service: errors are usually much faster or much slower than answers.
const maxErrorShare = 0.01

// checkErrorShare fails a run with too many errors. The requests include those that failed.
func checkErrorShare(errors, requests float64, kind string, out *output) {
	if errors > maxErrorShare*requests {
		out.runFailed(fmt.Sprintf("%.0f %s in %.0f requests", errors, kind, requests))
	}
}

func isErrorStatus(code string) bool {
	status := number(code)
	isAnswer := 100 <= status && status < 400
	return !isAnswer
}

// loadRun is the result of one load test.
type loadRun struct {
	rate, requests, errors float64
	details                []loadDetail
	fromJSON               bool
	// test says what was requested, if the tool prints that.
	test string
	// paired is set once the run has been seen both as text and as JSON.
	paired bool
}

type loadDetail struct {
	name  string
	value float64
	// unit is empty for a count of faults.
	unit string
}

// add keeps a number beside the rate. It drops NaN, which tools print for the latency of no requests.
func (r *loadRun) add(name string, value float64, unit string) {
	const maxDetails = 200
	if finite(value) && len(r.details) < maxDetails {
		r.details = append(r.details, loadDetail{name: shorten(name), value: value, unit: unit})
	}
}

// countStatus counts the responses that had one HTTP status.
func (r *loadRun) countStatus(code string, count float64) {
	r.requests += count
	if isErrorStatus(code) {
		r.errors += count
	}
}

func (r *loadRun) report(out *output) {
	out.test = r.test
	checkErrorShare(r.errors, r.requests, "errors", out)
	out.headline("throughput", r.rate, perSecond)
	for _, d := range r.details {
		if d.unit == "" {
			out.addCost(d.name, d.value)
		} else {
			out.add(d.name, d.value, d.unit)
		}
	}
	out.addCost("errors", r.errors)
}

// loadRuns holds a log's runs until it ends, because few load testers mark the end of their report.
type loadRuns struct{ runs []*loadRun }

// keep completes a run, to which the parser may still add. It drops a run that it has in the other format.
func (l *loadRuns) keep(run *loadRun, out *output) {
	const maxRuns = 2000
	// Text has the rate to one decimal at least.
	const rounding = 0.051
	out.complete()
	i := slices.IndexFunc(l.runs, func(r *loadRun) bool {
		isSame := r.requests == run.requests && math.Abs(r.rate-run.rate) < rounding
		return isSame && !r.paired && r.fromJSON != run.fromJSON
	})
	switch {
	case i >= 0:
		l.runs[i].paired = true
	case len(l.runs) == maxRuns:
		out.fail(fmt.Sprintf("the log has more than %d runs", maxRuns))
	default:
		l.runs = append(l.runs, run)
	}
}

func (l *loadRuns) end(out *output) {
	for _, run := range l.runs {
		run.report(out)
	}
}

// latencyStatistic names the metric for a word such as avg, med, 99, 99%, p99 or p(99). It is empty for other words.
func latencyStatistic(word string) string {
	switch word {
	case "avg", "mean":
		return "latency_mean"
	case "med":
		return "latency_p50"
	case "min", "max":
		return "latency_" + word
	}
	percent := strings.Trim(word, "p()%")
	if !startsWithDigit(percent) || !finite(number(percent)) {
		return ""
	}
	return percentileName(percent)
}

// addLatency adds a latency if latencyStatistic knows the word.
func (r *loadRun) addLatency(word string, value float64, unit string) {
	name := latencyStatistic(word)
	if name != "" {
		r.add(name, value, unit)
	}
}

// goDurationSeconds reads a duration as Go prints it, such as 1m2.5s. It is NaN for other text.
func goDurationSeconds(text string) float64 {
	duration, err := time.ParseDuration(text)
	if err != nil {
		return math.NaN()
	}
	return float64(duration) / float64(time.Second)
}
