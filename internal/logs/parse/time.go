package parse

import (
	"regexp"
	"strings"
)

var timeTool = &tool{
	name: "time",
	detect: func(line string) bool {
		isVerbose := strings.HasPrefix(line, "Command being timed: ")
		isShell := strings.HasPrefix(line, "real") && timeShell.MatchString(line)
		isGNU := strings.Contains(line, "elapsed ") && timeGNU.MatchString(line)
		return timeFailure(line) || isVerbose || isShell || isGNU
	},
	newParser: func() parser { return timeCommand{} },
	rank:      1,
}

var (
	timeFailure = startsWith("Command exited with non-zero status", "Command terminated by signal")
	// timeShell covers bash, BusyBox and time -p.
	timeShell = regexp.MustCompile(`^(real|user|sys)\s+((?:\d+h ?)?(?:\d+m ?)?\d+[.,]\d+)s?$`)
	timeGNU   = regexp.MustCompile(`([\d.]+)user ([\d.]+)system ([\d:.]+)elapsed .* (\d+)maxresident`)
	timeParts = strings.NewReplacer("h", ":", "m", ":", " ", "", "s", "", ",", ".")
)

type timeCommand struct{ noEnd }

func (timeCommand) line(line string, out *output) {
	if timeFailure(line) {
		out.runFailed(line)
	} else if m := timeShell.FindStringSubmatch(line); m != nil {
		reportTime(m[1], m[2], out)
	} else if strings.Contains(line, "maxresident") {
		if m := timeGNU.FindStringSubmatch(line); m != nil {
			reportTime("real", m[3], out)
			reportTime("user", m[1], out)
			reportTime("sys", m[2], out)
			out.add("max_memory", number(m[4]), "KiB")
		}
	} else if key, value := keyValue(line, ": "); out.running || key == "Command being timed" {
		reportTime(key, value, out)
	}
}

func reportTime(key, value string, out *output) {
	switch key {
	case "Command being timed":
		out.begin()
	case "real", "Elapsed (wall clock) time (h:mm:ss or m:ss)":
		out.headline("time", clockSeconds(value), seconds)
	case "user", "User time (seconds)":
		out.add("user_time", clockSeconds(value), seconds)
	case "sys", "System time (seconds)":
		out.add("system_time", clockSeconds(value), seconds)
	case "Maximum resident set size (kbytes)":
		out.add("max_memory", number(value), "KiB")
	case "Exit status":
		if value != "0" {
			out.runFailed("the command exited with status " + value)
		}
		out.complete()
	}
}

// clockSeconds reads 1:02:03, 2m3.5s and 3.5.
func clockSeconds(text string) (total float64) {
	for part := range strings.SplitSeq(timeParts.Replace(text), ":") {
		total = 60*total + number(part)
	}
	return total
}
