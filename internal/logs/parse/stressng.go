package parse

import (
	"regexp"
	"strings"
)

var stressNGTool = &tool{
	name:    "stress-ng",
	aliases: []string{"stress"},
	detect: func(line string) bool {
		return strings.HasPrefix(line, "stress-ng: ") && stressNGLine.MatchString(line)
	},
	newParser: func() parser { return stressNG{} },
	emptyHint: "stress-ng prints one only with --metrics-brief or --metrics",
}

var (
	stressNGLine = regexp.MustCompile(`^stress-ng: (?:[\d:.]+ )?(\w+): +\[\d+\] (.*)`)
	stressNGRow  = regexp.MustCompile(`^([\w-]+) +\d+(?: +[\d.]+){3} +([\d.]+) +([\d.]+)(?: +[\d.]+)*$`)
)

type stressNG struct{ noEnd }

func (stressNG) line(line string, out *output) {
	m := stressNGLine.FindStringSubmatch(line)
	if m == nil {
		return
	}
	level, message := m[1], m[2]
	switch {
	case level == "fail", level == "error", strings.HasPrefix(message, "unsuccessful run"):
		out.runFailed(message)
	case strings.HasPrefix(message, "dispatching hogs"):
		out.begin()
	case strings.HasPrefix(message, "successful run completed"):
		out.complete()
	default:
		if row := stressNGRow.FindStringSubmatch(message); row != nil {
			out.headline("throughput", number(row[2]), perSecond, "stressor", row[1])
			out.add("throughput_per_cpu", number(row[3]), perSecond, "stressor", row[1])
		}
	}
}
