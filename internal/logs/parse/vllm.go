package parse

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var vllmTool = &tool{
	name:      "vllm",
	detect:    func(line string) bool { return isVLLMTitle(line) || isVLLMOffline(line) },
	lookBack:  []func(string) bool{isVLLMArguments},
	newParser: func() parser { return &vllm{} },
}

var (
	vllmOffline    = startsWith("Throughput: ", "Avg latency: ")
	vllmThroughput = regexp.MustCompile(`^Throughput: ([\d.]+) requests/s, ([\d.]+) ` +
		`(?:tokens/s|total tokens/s, ([\d.]+) output tokens/s)$`)
	// vllmLatency has all the digits that Python prints, unlike the same words from other programs.
	vllmLatency    = regexp.MustCompile(`^Avg latency: (\d+\.\d{6,}) seconds$`)
	vllmPercentile = regexp.MustCompile(`^(\d+)% percentile latency: ([\d.]+) seconds$`)
	vllmStatistic  = regexp.MustCompile(`^(mean|median|p[\d.]+) (ttft|tpot|itl|e2el|e2e latency) \(ms\)$`)
	vllmPrompts    = regexp.MustCompile(`[( ]num_prompts=(\d+)`)
)

var vllmRates = map[string]string{
	"output token throughput (tok/s)": "output_throughput",
	"total token throughput (tok/s)":  "total_throughput",
	"request throughput (req/s)":      "request_throughput",
	"request goodput (req/s)":         "request_goodput",
}

var isVLLMArguments = startsWith("Namespace(")

func isVLLMTitle(line string) bool {
	return strings.HasPrefix(line, "==") && strings.Contains(line, "= Serving Benchmark Result =")
}

func isVLLMOffline(line string) bool {
	return vllmOffline(line) && (vllmThroughput.MatchString(line) || vllmLatency.MatchString(line))
}

type vllm struct {
	// prompts is the number of requests asked for. Old versions do not print how many failed.
	prompts float64
	// report has the rows of the open report of vllm bench serve, by their names in lower case.
	report []vllmRow
}

type vllmRow struct{ name, value string }

func (p *vllm) line(line string, out *output) {
	switch {
	case isVLLMArguments(line):
		if m := vllmPrompts.FindStringSubmatch(line); m != nil {
			p.prompts = number(m[1])
		}
	case isVLLMTitle(line):
		out.begin()
		p.report = nil
	case !out.running:
		vllmOfflineResult(line, out)
	case strings.Trim(line, "=") == "":
		p.serveResult(out)
		out.complete()
	case len(p.report) < maxMetrics:
		name, value := keyValue(strings.ToLower(shorten(line)), ":")
		p.report = append(p.report, vllmRow{name: name, value: value})
	}
}

func (p *vllm) value(name string) string {
	for _, row := range p.report {
		if row.name == name {
			return row.value
		}
	}
	return ""
}

func (p *vllm) serveResult(out *output) {
	succeeded := number(p.value("successful requests"))
	failed := p.prompts - succeeded
	if printed := p.value("failed requests"); printed != "" {
		failed = number(printed)
	}
	if succeeded == 0 {
		out.runFailed("no request succeeded")
	} else if failed > maxErrorShare*(failed+succeeded) {
		out.runFailed(fmt.Sprintf("%.0f of %.0f requests failed", failed, failed+succeeded))
	}
	concurrency := cmp.Or(p.value("maximum request concurrency"), p.value("max request concurrency"))
	rate := cmp.Or(p.value("request rate configured (rps)"), p.value("traffic request rate"))
	labels := []string{"concurrency", concurrency, "request_rate", rate}
	// An embedding model has no output tokens.
	headline := "request_throughput"
	if p.value("output token throughput (tok/s)") != "" {
		headline = "output_throughput"
	}
	for _, row := range p.report {
		name, isRate := vllmRates[row.name]
		if name == headline {
			out.addHeadline(ReadMetric(name, row.value, perSecond), labels...)
		} else if isRate {
			out.addOther(ReadMetric(name, row.value, perSecond), labels...)
		} else if m := vllmStatistic.FindStringSubmatch(row.name); m != nil && finite(number(row.value)) {
			name = strings.Replace(m[2], "e2e latency", "e2el", 1) + "_" + m[1]
			out.addOther(ReadMetric(name, row.value, "ms"), labels...)
		}
	}
}

// vllmOfflineResult reads vllm bench throughput and vllm bench latency.
func vllmOfflineResult(line string, out *output) {
	if m := vllmThroughput.FindStringSubmatch(line); m != nil {
		if m[3] != "" {
			out.addHeadline(ReadMetric("output_throughput", m[3], perSecond))
		}
		out.addHeadline(ReadMetric("total_throughput", m[2], perSecond))
		out.addOther(ReadMetric("request_throughput", m[1], perSecond))
	} else if m := vllmLatency.FindStringSubmatch(line); m != nil {
		out.addHeadline(ReadMetric("latency_mean", m[1], seconds))
	} else if m := vllmPercentile.FindStringSubmatch(line); m != nil {
		out.addOther(ReadMetric(percentileName(m[1]), m[2], seconds))
	}
}

func (*vllm) end(out *output) { out.dropNeedlessLabels("request_rate", "concurrency") }
