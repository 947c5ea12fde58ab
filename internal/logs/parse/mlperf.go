package parse

import (
	"regexp"
	"strings"
)

var mlperfTool = &tool{
	name:      "mlperf",
	detect:    startsWith("MLPerf Results Summary"),
	newParser: func() parser { return &mlperf{} },
}

var (
	mlperfPercentile = regexp.MustCompile(`^([\d.]+)(?:th)? percentile (first token )?latency \(ns\)$`)
	mlperfErrors     = regexp.MustCompile(`^\d+ ERRORS? encountered`)
)

type mlperf struct {
	noEnd
	// summary is set above the line "Result is", where the scenario's own metric stands.
	summary bool
}

func (p *mlperf) line(line string, out *output) {
	key, value := keyValue(line, ":")
	add := out.add
	if p.summary {
		add = out.headline
	}
	switch {
	case key == "MLPerf Results Summary":
		p.summary = true
		out.begin()
	case key == "Result is" && value != "VALID", mlperfErrors.MatchString(line):
		out.runFailed(line)
	case key == "Result is":
		p.summary = false
		out.complete()
	case p.summary && strings.HasSuffix(strings.ToLower(key), "samples per second"):
		add("throughput", number(value), perSecond)
	case p.summary && strings.HasSuffix(strings.ToLower(key), "tokens per second"):
		add("tokens", number(firstField(value)), perSecond)
	case key == "Mean latency (ns)":
		add("latency_mean", number(value), "ns")
	default:
		if m := mlperfPercentile.FindStringSubmatch(key); m != nil {
			name := strings.ReplaceAll(m[2], " ", "_") + percentileName(m[1])
			if p.summary {
				name = strings.ReplaceAll(m[2], " ", "_") + "latency"
			}
			add(name, number(value), "ns")
		}
	}
}
