package parse

import (
	"encoding/json"
	"regexp"
	"strings"
)

var pytestTool = &tool{
	name:    "pytest-benchmark",
	aliases: []string{"pytest"},
	detect: func(line string) bool {
		return strings.HasPrefix(line, "Name (time in ") || isPytestTitle(line)
	},
	// The banner is there whenever the plugin is installed.
	lookBack:   []func(string) bool{isPytestBanner},
	newParser:  func() parser { return &pytest{} },
	emptyHint:  "no benchmark ran, or the table has none of the columns mean, median, min and max",
	detectJSON: func(text []byte) bool { return hasKey(text, "machine_info") && hasKey(text, "commit_info") },
}

var (
	pytestTitle   = regexp.MustCompile(`- benchmark(?: '(.*)')?: (\d+) tests? -+$`)
	pytestHeader  = regexp.MustCompile(`^Name \(time in (\S+)\)(.*)`)
	pytestOPSUnit = regexp.MustCompile(`\(\S+\)`)
	pytestSummary = regexp.MustCompile(`^=* ?(?:\d+ [a-z ]+, )*\d+ [a-z ]+ in [\d.]+ ?s`)
	pytestFailure = regexp.MustCompile(`\b\d+ (?:failed|errors?)\b`)
	// pytestSaved ends the name of a result that --benchmark-compare has loaded.
	pytestSaved = regexp.MustCompile(` \(\d{4}_[^)]*\)$`)
)

var pytestColumns = map[string]string{"Median": "time_median", "Min": "time_min", "Max": "time_max"}

func isPytestBanner(line string) bool {
	return strings.HasPrefix(line, "benchmark: ") && strings.Contains(line, "(defaults: ")
}

func isPytestTitle(line string) bool {
	return strings.HasSuffix(line, "-") && strings.Contains(line, "- benchmark") && pytestTitle.MatchString(line)
}

type pytest struct {
	// inSession is set from the banner to the summary.
	inSession   bool
	group, unit string
	// columns and names are those of the open table.
	columns []string
	names   map[string]bool
	// missing is the number of rows that its title has promised, less those read.
	missing float64
}

func (p *pytest) line(line string, out *output) {
	switch {
	case isPytestBanner(line):
		p.inSession = true
	case isPytestTitle(line):
		m := pytestTitle.FindStringSubmatch(line)
		p.group = m[1]
		p.missing = number(m[2])
		out.running = true
	case pytestHeader.MatchString(line):
		m := pytestHeader.FindStringSubmatch(line)
		p.unit = m[1]
		p.columns = strings.Fields(pytestOPSUnit.ReplaceAllString(m[2], ""))
		p.names = map[string]bool{}
		out.running = true
	case pytestSummary.MatchString(line):
		p.inSession = false
		if pytestFailure.MatchString(line) {
			out.runFailed(strings.Trim(line, "= "))
		}
	case strings.HasPrefix(line, "!!!") && strings.Contains(line, "Interrupt"):
		out.runFailed(strings.Trim(line, "! "))
	case p.columns == nil:
	case !isRule(line):
		p.row(line, out)
	case len(p.names) > 0 && p.missing > 0:
		out.fail("a row of its table cannot be read")
	case len(p.names) > 0:
		p.columns = nil
		out.complete()
	}
}

// row reads from the right, because a name may have spaces. A ratio in brackets may follow each value.
func (p *pytest) row(line string, out *output) {
	cells := make([]string, len(p.columns))
	name := line
	for i := len(cells) - 1; i >= 0; i-- {
		name, cells[i] = cutLastField(name)
		if strings.HasPrefix(cells[i], "(") {
			name, cells[i] = cutLastField(name)
		}
		if !startsWithDigit(cells[i]) || name == "" {
			return
		}
	}
	p.missing--
	isRepeated := p.names[name]
	p.names[shorten(name)] = true
	if pytestSaved.MatchString(name) {
		return
	}
	if isRepeated {
		out.fail("two tests are named " + name + ": run with --benchmark-name=long")
	}
	out.format = textFormat
	labels := pytestLabels(strings.TrimSuffix(name, " (NOW)"), p.group)
	for i, column := range p.columns {
		value := strings.ReplaceAll(cells[i], ",", "")
		if column == "Mean" {
			out.addHeadline(ReadMetric("time", value, p.unit), labels...)
		} else if metric, ok := pytestColumns[column]; ok {
			out.addOther(ReadMetric(metric, value, p.unit), labels...)
		}
	}
}

func cutLastField(text string) (rest, field string) {
	i := strings.LastIndexByte(text, ' ') + 1
	return strings.TrimSpace(text[:i]), text[i:]
}

// pytestLabels takes the file and the class off a name such as test_a.py::TestB::test_c[1].
func pytestLabels(name, group string) []string {
	path, _, _ := strings.Cut(name, "[")
	file := ""
	if i := strings.LastIndex(path, "::"); i >= 0 {
		file, name = name[:i], name[i+len("::"):]
	}
	return []string{memberLabel, name, "file", file, "group", group}
}

func (*pytest) document(text []byte, out *output) error {
	var doc struct {
		Benchmarks []struct {
			Group, Fullname string
			Stats           struct{ Mean, Median, Min, Max json.Number }
		}
	}
	if err := json.Unmarshal(withNulls(text), &doc); err != nil {
		return err
	}
	out.format = jsonFormat
	for _, b := range doc.Benchmarks {
		labels := pytestLabels(b.Fullname, b.Group)
		out.headline("time", number(b.Stats.Mean.String()), seconds, labels...)
		out.add("time_min", number(b.Stats.Min.String()), seconds, labels...)
		out.add("time_max", number(b.Stats.Max.String()), seconds, labels...)
		out.add("time_median", number(b.Stats.Median.String()), seconds, labels...)
	}
	return nil
}

func (p *pytest) end(out *output) {
	out.running = out.running || p.inSession
	out.dropCopies(memberLabel)
	out.dropNeedlessLabels("group", "file")
}
