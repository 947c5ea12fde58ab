package parse

import (
	"regexp"
	"strings"
)

var locustTool = &tool{
	name:      "locust",
	detect:    func(line string) bool { return locustStart(line) || locustHeader(line) },
	newParser: func() parser { return &locust{} },
}

var (
	locustStart       = contains("/locust.main: Starting Locust ")
	locustHeadings    = regexp.MustCompile(`# reqs\s+# fails`)
	locustTotal       = regexp.MustCompile(`^Aggregated\s+(\d+)\s+(\d+)\([\d.]+%\)(.*)`)
	locustPercentiles = startsWith("Response time percentiles", "Percentage of the requests completed within")
)

func locustHeader(line string) bool {
	return strings.Contains(line, "# fails") && locustHeadings.MatchString(line)
}

// locust prints its table every few seconds, with the rate of the moment.
// The last table is of the whole run, and only that one has percentiles after it.
type locust struct {
	loadRuns
	run *loadRun
	// final is set after the last table. Columns are those of its percentiles.
	final   bool
	columns []string
}

func (p *locust) line(line string, out *output) {
	switch {
	case locustStart(line), locustHeader(line):
		*p = locust{loadRuns: p.loadRuns}
		out.running = true
	case locustPercentiles(line) && p.run != nil && !p.final:
		p.final = true
		p.keep(p.run, out)
	case !p.final:
		if m := locustTotal.FindStringSubmatch(line); m != nil {
			p.total(m)
		}
	case strings.Contains(line, "# reqs"):
		_, headings, _ := strings.Cut(line, "Name")
		p.columns = strings.Fields(strings.Replace(headings, "# reqs", "requests", 1))
	default:
		// Old versions print None as the row's type.
		row := strings.TrimSpace(strings.TrimPrefix(line, "None "))
		if cells, ok := strings.CutPrefix(row, "Aggregated "); ok {
			p.percentiles(strings.Fields(cells))
		}
	}
}

func (p *locust) total(m []string) {
	cells := strings.Fields(strings.ReplaceAll(m[3], "|", " "))
	statistics := []string{"avg", "min", "max", "med"}
	if len(cells) <= len(statistics) {
		return
	}
	p.run = &loadRun{requests: number(m[1]), errors: number(m[2]), rate: number(cells[len(statistics)])}
	for i, statistic := range statistics {
		p.run.addLatency(statistic, number(cells[i]), "ms")
	}
}

func (p *locust) percentiles(cells []string) {
	if len(cells) != len(p.columns) {
		return
	}
	for i, heading := range p.columns {
		// The first table has the median and the maximum.
		if heading != "50%" && heading != "100%" {
			p.run.addLatency(heading, number(cells[i]), "ms")
		}
	}
	p.columns = nil
}
