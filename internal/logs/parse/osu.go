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
		"avg_latency": {"latency", "us"}, "min_latency": {"latency_min", "us"}, "max_latency": {"latency_max", "us"},
		"mbps": {"bandwidth", "MB/s"}, "messages": {"messages", perSecond},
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
		p.test, p.datatype, p.columns = strings.ToLower(m[1]), "", nil
		return
	}
	switch header, isComment := strings.CutPrefix(line, "# "); {
	case jobAborted(line), strings.HasPrefix(line, "DATA VALIDATION ERROR"):
		out.failed(line)
	case strings.HasPrefix(line, "# Datatype: "):
		p.datatype = strings.TrimSuffix(strings.TrimPrefix(line, "# Datatype: "), ".")
	case isComment && (strings.HasPrefix(header, "Size") || strings.Contains(header, "(us)")):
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
	size, first := "", 0
	if p.columns[0].name == "size" {
		size, first = cells[0], 1
	}
	labels := []string{"test", p.test, "datatype", p.datatype, "size", size}
	for i := first; i < len(cells); i++ {
		c := p.columns[i]
		if known, ok := osuNames[c.name]; ok {
			c = known
		}
		switch {
		case cells[i] == "Fail":
			out.failed("validation failed at size " + size)
		case c.unit == "" || !startsWithDigit(cells[i]):
		case i == first:
			p.point(c, size, number(cells[i]), labels, out)
		default:
			out.add(c.name, number(cells[i]), c.unit, labels...)
		}
	}
}
