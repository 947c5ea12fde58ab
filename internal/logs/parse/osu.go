package parse

import (
	"regexp"
	"strings"
)

var osuTool = &tool{
	name:      "osu",
	detect:    startsWith("# OSU "),
	newParser: func() parser { return &osu{} },
}

var (
	osuTitle = regexp.MustCompile(`^# OSU \S+ (.+?)(?: Test)?(?: v[\d.]+\S*)?$`)
	osuNames = map[string]column{
		"avg_latency": {name: "latency", unit: "us"},
		"min_latency": {name: "latency_min", unit: "us"},
		"max_latency": {name: "latency_max", unit: "us"},
		"mbps":        {name: "bandwidth", unit: "MB/s"},
		"messages":    {name: "messages", unit: perSecond},
	}
	osuRates = strings.NewReplacer(" MB/s", " MBps", "Messages/s", "Messages")
)

type osu struct {
	curve
	test, datatype string
	columns        []column
}

func (p *osu) line(line string, out *output) {
	if m := osuTitle.FindStringSubmatch(line); m != nil {
		p.end(out)
		out.begin()
		*p = osu{test: strings.ToLower(m[1])}
		return
	}
	switch header, isComment := strings.CutPrefix(line, "# "); {
	case jobAborted(line), strings.HasPrefix(line, "DATA VALIDATION ERROR"):
		out.runFailed(line)
	case strings.HasPrefix(line, "# Datatype: "):
		p.datatype = strings.TrimSuffix(strings.TrimPrefix(line, "# Datatype: "), ".")
	// The headings of the non-blocking barrier are no comment.
	case isComment && (strings.HasPrefix(header, "Size") || strings.Contains(header, "(us)")),
		strings.HasPrefix(line, "Overall(us)"):
		p.end(out)
		p.columns = parseHeadings(osuRates.Replace(header))
	case startsWithDigit(line) && len(p.columns) > 0:
		p.row(strings.Fields(line), out)
	}
}

func (p *osu) row(cells []string, out *output) {
	if len(cells) != len(p.columns) || !finite(number(cells[0])) {
		return
	}
	// A barrier has no size.
	size := ""
	first := 0
	if p.columns[0].name == "size" {
		size = cells[0]
		first = 1
	}
	labels := []string{"test", p.test, "datatype", p.datatype, "size", size}
	for i := first; i < len(cells); i++ {
		c := p.columns[i]
		if known, ok := osuNames[c.name]; ok {
			c = known
		}
		switch {
		case cells[i] == "Fail":
			out.runFailed("validation failed at size " + size)
		case c.unit == "" || !startsWithDigit(cells[i]):
		case i == first:
			p.point(c, size, number(cells[i]), labels, out)
		default:
			out.add(c.name, number(cells[i]), c.unit, labels...)
		}
	}
}
