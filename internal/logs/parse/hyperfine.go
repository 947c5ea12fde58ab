package parse

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var hyperfineTool = &tool{
	name:      "hyperfine",
	detect:    startsWith("Benchmark 1: ", "Benchmark #1: ", "Time (mean ± σ):"),
	newParser: func() parser { return &hyperfine{} },
	detectJSON: func(text []byte) bool {
		return hasKey(text, "results") && hasKey(text, "command") && hasKey(text, "stddev")
	},
}

var (
	hyperfineFailure = startsWith("Error: ", "Warning: Ignoring non-zero exit code")
	hyperfineCommand = regexp.MustCompile(`^Benchmark #?\d+: (.*)`)
	hyperfineTime    = regexp.MustCompile(`^Time \([^)]*\): +([\d.]+) (\S+) ` +
		`.*User: ([\d.]+) (\S+), System: ([\d.]+) ([^\]]+)\]`)
	hyperfineRange = regexp.MustCompile(`^Range \([^)]*\): +([\d.]+) (\S+) \S+ +([\d.]+) (\S+) `)
)

type hyperfine struct {
	noEnd
	command string
}

func (p *hyperfine) line(line string, out *output) {
	if hyperfineFailure(line) {
		out.runFailed(line)
	} else if m := hyperfineCommand.FindStringSubmatch(line); m != nil {
		p.command = strings.TrimSpace(m[1])
		out.begin()
	} else if m := hyperfineTime.FindStringSubmatch(line); m != nil {
		out.headline("time", number(m[1]), m[2], "command", p.command)
		out.add("user_time", number(m[3]), m[4], "command", p.command)
		out.add("system_time", number(m[5]), m[6], "command", p.command)
		out.complete()
	} else if m := hyperfineRange.FindStringSubmatch(line); m != nil {
		out.add("time_min", number(m[1]), m[2], "command", p.command)
		out.add("time_max", number(m[3]), m[4], "command", p.command)
	}
}

func (*hyperfine) document(text []byte, out *output) error {
	var doc struct {
		Results []struct {
			Command                      string
			Mean, User, System, Min, Max float64
			// A command that a signal ended has null.
			ExitCodes []*int `json:"exit_codes"`
		}
	}
	if err := json.Unmarshal(text, &doc); err != nil {
		return err
	}
	// The export repeats the text before it, with more digits.
	out.headlines, out.others = nil, nil
	for _, r := range doc.Results {
		if slices.ContainsFunc(r.ExitCodes, func(code *int) bool { return code == nil || *code != 0 }) {
			out.runFailed(r.Command + " did not exit with 0")
		}
		out.headline("time", r.Mean, seconds, "command", r.Command)
		out.add("user_time", r.User, seconds, "command", r.Command)
		out.add("system_time", r.System, seconds, "command", r.Command)
		out.add("time_min", r.Min, seconds, "command", r.Command)
		out.add("time_max", r.Max, seconds, "command", r.Command)
	}
	return nil
}
