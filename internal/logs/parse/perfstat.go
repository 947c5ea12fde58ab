package parse

import (
	"regexp"
	"strings"
)

var perfStatTool = &tool{
	name:    "perf-stat",
	aliases: []string{"perf"},
	detect: func(line string) bool {
		isCSV := startsWithDigit(line) && perfCommonEvent(line) && perfCSV.MatchString(line)
		return isCSV || perfTitle(line) || perfFailure(line)
	},
	newParser: func() parser { return perfStat{} },
	rank:      1,
	emptyHint: "the run failed, or printed only intervals: leave out -I",
}

var (
	perfTitle   = startsWith("Performance counter stats for ")
	perfFailure = startsWith("Workload failed: ")
	// perfCommonEvent tells the output of -x from other CSV.
	perfCommonEvent = contains("-clock", "cycles", "instructions", "duration_time", "-faults", "-misses", "-switches")
	perfCSV         = regexp.MustCompile(`^([\d.]+)[,;|\t](\w*)[,;|\t]([A-Za-z][\w:./=-]*)[,;|\t]` +
		`(?:[\d.]+%[,;|\t])?\d+[,;|\t]\d+\.\d\d(?:[,;|\t]|$)`)
	perfSeconds = regexp.MustCompile(`^(\d+[.,]\d+)(?: \+- \S+)? seconds (time elapsed|user|sys)\b`)
	// perfCounter allows for the digit groups of any locale.
	perfCounter = regexp.MustCompile(`^(\d(?:[.,'’ \x{a0}\x{202f}]?\d)*) +(?:(msec|ns|Joules|MiB) +)?` +
		`([A-Za-z][\w:./=,-]*)( \(msec\))?(?: +[#(\[]|$)`)
	perfNonDigit = regexp.MustCompile(`\D`)

	perfTimes = map[string]string{"user": "user_time", "sys": "system_time"}
)

type perfStat struct{ noEnd }

func (perfStat) line(line string, out *output) {
	if perfFailure(line) {
		out.runFailed(line)
	} else if perfTitle(line) {
		out.begin()
	} else if !startsWithDigit(line) {
		return
	} else if m := perfSeconds.FindStringSubmatch(line); m != nil {
		value := number(strings.Replace(m[1], ",", ".", 1))
		if name, ok := perfTimes[m[2]]; ok {
			out.add(name, value, seconds)
			return
		}
		out.headline("time", value, seconds)
		out.complete()
	} else if out.running {
		perfTextRow(line, out)
	} else if m := perfCSV.FindStringSubmatch(line); m != nil {
		reportPerfEvent(m[3], number(m[1]), m[2], out)
	}
}

func perfTextRow(line string, out *output) {
	m := perfCounter.FindStringSubmatch(line)
	// The lines after the counters have these times.
	if m == nil || strings.Contains(m[3], "_time") {
		return
	}
	amount, unit, event := m[1], m[2], m[3]
	// Old versions print the unit of the clocks after the name, or not at all.
	if strings.Contains(event, "-clock") && unit == "" {
		unit = "msec"
	}
	// Only counts and nanoseconds have no fraction.
	fraction := ""
	if i := strings.LastIndexAny(amount, ".,"); i >= 0 && unit != "" && unit != "ns" {
		fraction = "." + amount[i+1:]
		amount = amount[:i]
	}
	reportPerfEvent(event, number(perfNonDigit.ReplaceAllString(amount, "")+fraction), unit, out)
}

func reportPerfEvent(event string, value float64, unit string, out *output) {
	name, modifier, _ := strings.Cut(strings.ReplaceAll(event, "-", "_"), ":")
	// A tracepoint has a colon too, as in sched:sched_switch.
	const longestModifier = 4
	if len(modifier) > longestModifier {
		name += "_" + modifier
		modifier = ""
	}
	if strings.HasSuffix(name, "_clock") && unit == "" {
		unit = "msec"
	}
	switch {
	case name == "duration_time":
		out.headline("time", value, "ns")
	case IsKnownUnit(unit):
		out.add(name, value, unit, "modifier", modifier)
	default:
		out.addCost(name, value, "modifier", modifier)
	}
}
