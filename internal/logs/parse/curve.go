package parse

import (
	"regexp"
	"strings"
)

// column is a heading of a table of results by message size.
type column struct{ name, unit string }

// heading matches words that may have a unit after them: "Avg Latency(us)".
var heading = regexp.MustCompile(`([A-Za-z][\w.]*(?: [A-Za-z][\w.]*)*) ?(?:\(([^)]*)\))?`)

func parseHeadings(line string) []column {
	var columns []column
	for _, m := range heading.FindAllStringSubmatch(line, 64) {
		name := strings.ToLower(strings.ReplaceAll(m[1], " ", "_"))
		columns = append(columns, column{name: name, unit: m[2]})
	}
	return columns
}

// curve remembers the point of a table that is its headline: a latency at the
// smallest size that carries data, or a rate at the largest. The best point
// would not do, as it is at another size in each run.
type curve struct {
	column
	value  float64
	labels []string
}

// point reports a cell of the table, or keeps it as the headline in place of an earlier one.
func (c *curve) point(col column, size string, value float64, labels []string, out *output) {
	first := c.name == ""
	isLargerRate := col == c.column && units[col.unit].base != seconds
	isHeadline := size != "0" && (first || isLargerRate)
	if !isHeadline {
		out.add(col.name, value, col.unit, labels...)
		return
	}
	if !first {
		out.add(c.name, c.value, c.unit, c.labels...)
	}
	*c = curve{column: col, value: value, labels: labels}
}

// end closes the table.
func (c *curve) end(out *output) {
	if c.name != "" {
		out.headline(c.name, c.value, c.unit, c.labels...)
		out.complete()
	}
	*c = curve{}
}
