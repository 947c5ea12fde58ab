package parse

import (
	"slices"
	"strings"
)

var glooTool = &tool{
	name:      "gloo",
	detect:    glooHeader,
	newParser: func() parser { return &gloo{} },
}

func glooHeader(line string) bool {
	return (strings.HasPrefix(line, "elements ") || strings.HasPrefix(line, "size (B) ")) && strings.Contains(line, " p50 (")
}

// Gloo divides by 1024³ and calls it GB.
var glooBandwidth = strings.NewReplacer("avg (GB/s)", "bandwidth (GiB/s)", "(GB/s)", "(GiB/s)")

type gloo struct {
	curve
	columns []column
	// size and lead are the columns of the element count and of the headline.
	size, lead int
}

func (p *gloo) line(line string, out *output) {
	switch row := numericRow(line); {
	case jobAborted(line):
		out.failed(line)
	case glooHeader(line):
		p.end(out)
		out.begin()
		p.columns = parseHeadings(glooBandwidth.Replace(line))
		index := func(name string) int {
			return slices.IndexFunc(p.columns, func(c column) bool { return c.name == name })
		}
		p.size, p.lead = max(index("elements"), 0), max(index("bandwidth"), index("p50"), 0)
	case row != nil && len(row) == len(p.columns):
		labels := []string{"elements", row[p.size]}
		for i, c := range p.columns {
			switch {
			case c.name == "bandwidth":
			case units[c.unit].base == seconds:
				c.name = "latency_" + c.name
			default:
				continue
			}
			if i == p.lead {
				p.point(c, row[p.size], number(row[i]), labels, out)
			} else {
				out.add(c.name, number(row[i]), c.unit, labels...)
			}
		}
	}
}
