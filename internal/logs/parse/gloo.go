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
	startsWithSize := strings.HasPrefix(line, "elements ") || strings.HasPrefix(line, "size (B) ")
	return startsWithSize && strings.Contains(line, " p50 (")
}

// Gloo divides by 1024³ and calls it GB.
var glooBandwidth = strings.NewReplacer("avg (GB/s)", "bandwidth (GiB/s)", "(GB/s)", "(GiB/s)")

type gloo struct {
	curve
	columns []column
	// These are indexes into columns.
	sizeColumn, headlineColumn int
}

func (p *gloo) line(line string, out *output) {
	switch row := numericRow(line); {
	case jobAborted(line):
		out.runFailed(line)
	case glooHeader(line):
		p.end(out)
		out.begin()
		p.columns = parseHeadings(glooBandwidth.Replace(line))
		index := func(name string) int {
			return slices.IndexFunc(p.columns, func(c column) bool { return c.name == name })
		}
		p.sizeColumn = max(index("elements"), 0)
		p.headlineColumn = max(index("bandwidth"), index("p50"), 0)
	case row != nil && len(row) == len(p.columns):
		p.row(row, out)
	}
}

func (p *gloo) row(cells []string, out *output) {
	size := cells[p.sizeColumn]
	labels := []string{"elements", size}
	for i, c := range p.columns {
		switch {
		case c.name == "bandwidth":
		case units[c.unit].base == seconds:
			c.name = "latency_" + c.name
		default:
			continue
		}
		if i == p.headlineColumn {
			p.point(c, size, number(cells[i]), labels, out)
		} else {
			out.add(c.name, number(cells[i]), c.unit, labels...)
		}
	}
}
