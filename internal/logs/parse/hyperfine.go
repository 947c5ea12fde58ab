package parse

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var hyperfineTool = &tool{
	name:      "hyperfine",
	detect:    startsWith("Benchmark 1: ", "Benchmark #1: ", "Time (mean ± σ):", hyperfineCSV, hyperfineMarkdown),
	newParser: func() parser { return &hyperfine{} },
	detectJSON: func(text []byte) bool {
		return hasKey(text, "results") && hasKey(text, "command") && hasKey(text, "stddev")
	},
}

const (
	hyperfineCSV      = "command,mean,stddev,median,user,system,min,max"
	hyperfineMarkdown = "| Command | Mean ["
)

var (
	hyperfineFirst   = startsWith("Benchmark 1: ", "Benchmark #1: ")
	hyperfineFailure = startsWith("Error: ", "Warning: Ignoring non-zero exit code")
	hyperfineCommand = regexp.MustCompile(`^Benchmark #?\d+: (.*)`)
	hyperfineTime    = regexp.MustCompile(`^Time \([^)]*\): +([\d.]+) (\S+) ` +
		`.*User: ([\d.]+) (\S+), System: ([\d.]+) ([^\]]+)\]`)
	hyperfineRange = regexp.MustCompile(`^Range \([^)]*\): +([\d.]+) (\S+) \S+ +([\d.]+) (\S+) `)
)

type hyperfine struct {
	command string
	// headlines and others count the metrics from before the text of the latest run.
	headlines, others int
	// export is the format of the table being read, which has the columns and, in Markdown, the unit.
	export  format
	columns int
	unit    string
}

func (p *hyperfine) line(line string, out *output) {
	switch {
	case strings.HasPrefix(line, hyperfineCSV):
		p.export = csvFormat
		p.columns = len(csvCells(line))
		p.dropText(out)
	case strings.HasPrefix(line, hyperfineMarkdown):
		p.export = markdownFormat
		p.columns = len(tableCells(line))
		p.unit, _ = keyValue(strings.TrimPrefix(line, hyperfineMarkdown), "]")
	case p.export == markdownFormat && strings.HasPrefix(line, "| `"):
		p.markdownRow(line, out)
	case p.export == csvFormat && strings.Contains(line, ",") && !hyperfineCommand.MatchString(line):
		p.csvRow(csvCells(line), out)
	default:
		p.text(line, out)
	}
}

func (*hyperfine) end(out *output) { out.dropCopies("command") }

// dropText makes way for an export, which repeats the text before it with more digits. If it goes to
// /dev/stdout, it comes again after each command.
func (p *hyperfine) dropText(out *output) {
	if p.command != "" {
		out.headlines = out.headlines[:p.headlines]
		out.others = out.others[:p.others]
	}
}

func (p *hyperfine) csvRow(cells []string, out *output) {
	if len(cells) < 2 || !finite(number(cells[1])) {
		p.export = ""
		return
	}
	if len(cells) != p.columns || len(cells) < 8 {
		out.fail(rowCutOff)
		return
	}
	out.format = csvFormat
	out.headline("time", number(cells[1]), seconds, "command", cells[0])
	out.add("user_time", number(cells[4]), seconds, "command", cells[0])
	out.add("system_time", number(cells[5]), seconds, "command", cells[0])
	out.add("time_min", number(cells[6]), seconds, "command", cells[0])
	out.add("time_max", number(cells[7]), seconds, "command", cells[0])
}

func (p *hyperfine) markdownRow(line string, out *output) {
	// The text says all that the table does.
	if p.command != "" {
		return
	}
	cells := tableCells(line)
	if len(cells) != p.columns || len(cells) < 3 {
		out.fail(rowCutOff)
		return
	}
	out.format = markdownFormat
	command := strings.TrimSuffix(strings.TrimPrefix(cells[0], "`"), "`")
	out.addHeadline(ReadMetric("time", firstField(cells[1]), p.unit), "command", command)
	// Old versions have one column for both.
	extremes := strings.Split(strings.Join(cells[2:], "…"), "…")
	if len(extremes) >= 2 {
		out.addOther(ReadMetric("time_min", extremes[0], p.unit), "command", command)
		out.addOther(ReadMetric("time_max", extremes[1], p.unit), "command", command)
	}
}

func (p *hyperfine) text(line string, out *output) {
	out.format = textFormat
	if hyperfineFirst(line) {
		p.headlines = len(out.headlines)
		p.others = len(out.others)
	}
	if hyperfineFailure(line) {
		out.runFailed(line)
	} else if m := hyperfineCommand.FindStringSubmatch(line); m != nil {
		p.command = strings.TrimSpace(m[1])
		p.export = ""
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

func (p *hyperfine) document(text []byte, out *output) error {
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
	p.dropText(out)
	out.format = jsonFormat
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
