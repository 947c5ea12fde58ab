package parse

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var benchmarkDotNetTool = &tool{
	name:       "benchmarkdotnet",
	aliases:    []string{"dotnet"},
	detect:     func(line string) bool { return dotNetStart(line) || dotNetBanner(line) || isDotNetHeader(line) },
	newParser:  func() parser { return &benchmarkDotNet{} },
	detectJSON: func(text []byte) bool { return hasKey(text, "HostEnvironmentInfo") },
}

var (
	dotNetStart   = startsWith("// ***** BenchmarkRunner: Start", "// Benchmark: ")
	dotNetBanner  = startsWith("BenchmarkDotNet v0.", "BenchmarkDotNet=v")
	dotNetFailure = startsWith("Benchmarks with issues:", "// Build Error: ")
	dotNetClass   = regexp.MustCompile(`^// Benchmark: ([^.]+)\.`)
	// dotNetAmount has a unit, unless that is in the heading.
	dotNetAmount = regexp.MustCompile(`^(\d[\d,.]*)\s*(\S*)$`)
	// dotNetRandomID is in the name of a job that has none of its own.
	dotNetRandomID = regexp.MustCompile(`Job-[A-Z]{6}`)
)

var dotNetColumns = map[string]string{
	"Mean": "time", "Median": "time_median", "Min": "time_min", "Max": "time_max", "Allocated": "allocated",
}

// dotNetUnits has the units that are its own. Its kilobyte is 1024 bytes. Consoles may lack a μ.
var dotNetUnits = strings.NewReplacer("KB", "KiB", "MB", "MiB", "GB", "GiB", "?s", "us")

func isDotNetHeader(line string) bool {
	if !strings.HasSuffix(line, "|") || !strings.Contains(line, " Mean ") {
		return false
	}
	cells := tableCells(line)
	hasSpread := slices.ContainsFunc(cells, startsWith("Error", "StdDev", "StdErr", "Allocated"))
	return slices.Contains(cells, "Method") && hasSpread && dotNetMean(cells) >= 0
}

func dotNetMean(columns []string) int {
	return slices.IndexFunc(columns, func(c string) bool { return c == "Mean" || strings.HasPrefix(c, "Mean [") })
}

type benchmarkDotNet struct {
	// class is that of the benchmarks that have last run. Each class has a table, which does not name it.
	class string
	// announced is set if a banner has said that a table follows.
	announced bool
	columns   []string
}

func (p *benchmarkDotNet) line(line string, out *output) {
	switch {
	case dotNetFailure(line):
		out.runFailed(line)
	case dotNetStart(line), dotNetBanner(line):
		if m := dotNetClass.FindStringSubmatch(line); m != nil {
			p.class = m[1]
		}
		p.announced = true
		p.columns = nil
		out.running = true
	case isDotNetHeader(line), p.announced && p.columns == nil && dotNetMean(tableCells(line)) >= 0:
		p.announced = false
		p.columns = tableCells(line)
	case p.columns == nil, isRule(line), !strings.Contains(line, "|"):
	case len(tableCells(line)) == len(p.columns):
		p.row(tableCells(strings.ReplaceAll(line, "**", "")), out)
	case strings.HasSuffix(out.lineAbove, "|"):
		out.fail(rowCutOff)
	default:
		// This is another program's table.
		p.columns = nil
	}
}

func (p *benchmarkDotNet) row(cells []string, out *output) {
	if len(cells) != len(p.columns) {
		out.fail(rowCutOff)
		return
	}
	out.format = textFormat
	out.complete()
	mean := dotNetMean(p.columns)
	labels := []string{"Type", p.class}
	for i, column := range p.columns[:mean] {
		value := html.UnescapeString(cells[i])
		switch {
		case column == "Method":
			labels = append(labels, memberLabel, strings.Trim(value, "'"))
		case value != "?":
			labels = append(labels, parameterLabel(column), value)
		}
	}
	if !startsWithDigit(cells[mean]) {
		out.runFailed("a benchmark has no mean: " + strings.Join(cells[:mean+1], " "))
	}
	for i := mean; i < len(cells); i++ {
		column, unit := keyValue(strings.TrimSuffix(p.columns[i], "]"), "[")
		name, ok := dotNetColumns[column]
		if !ok || cells[i] == "NA" {
			continue
		}
		metric := dotNetMetric(name, cells[i], unit)
		if i == mean {
			out.addHeadline(metric, labels...)
		} else if finite(metric.Value) {
			out.addOther(metric, labels...)
		}
	}
}

// dotNetMetric's value is NaN if the cell cannot be read.
func dotNetMetric(name, cell, unit string) v1alpha1.Metric {
	if name == "allocated" && cell == "-" {
		return exactIfWhole(newMetric(name, 0, byteCount))
	}
	m := dotNetAmount.FindStringSubmatch(cell)
	if m == nil {
		return ReadMetric(name, "", "")
	}
	unit = dotNetUnits.Replace(m[2] + unit)
	if !IsKnownUnit(unit) {
		return ReadMetric(name, "", "")
	}
	// A time is printed with decimals, so a lone comma in it is a decimal one. The default culture has a point.
	text, _ := plainNumber(m[1], commaUse{decimal: name != "allocated"}, commaUse{})
	return ReadMetric(name, text, unit)
}

func (*benchmarkDotNet) document(text []byte, out *output) error {
	var doc struct {
		Benchmarks []struct {
			DisplayInfo, Namespace, Type, Method, MethodTitle, Parameters string

			Statistics *struct{ Mean, Median, Min, Max float64 }
			Memory     struct{ BytesAllocatedPerOperation *float64 }
		}
	}
	if err := json.Unmarshal(withNulls(text), &doc); err != nil {
		return err
	}
	out.format = jsonFormat
	for _, b := range doc.Benchmarks {
		if b.Statistics == nil {
			out.runFailed(b.Type + "." + b.Method + " has no statistics")
			continue
		}
		_, job := keyValue(b.DisplayInfo, ": ")
		job, _ = keyValue(dotNetRandomID.ReplaceAllString(job, "Job"), " [")
		title := strings.Trim(cmp.Or(b.MethodTitle, b.Method), "'")
		labels := []string{memberLabel, title, "Namespace", b.Namespace, "Type", b.Type, "Job", job}
		for parameter := range strings.SplitSeq(b.Parameters, "&") {
			name, value := keyValue(parameter, "=")
			labels = append(labels, parameterLabel(name), value)
		}
		out.headline("time", b.Statistics.Mean, "ns", labels...)
		out.add("time_median", b.Statistics.Median, "ns", labels...)
		out.add("time_min", b.Statistics.Min, "ns", labels...)
		out.add("time_max", b.Statistics.Max, "ns", labels...)
		if allocated := b.Memory.BytesAllocatedPerOperation; allocated != nil {
			out.addOther(exactIfWhole(newMetric("allocated", *allocated, byteCount)), labels...)
		}
	}
	return nil
}

func (*benchmarkDotNet) end(out *output) {
	out.dropCopies(memberLabel)
	out.dropNeedlessLabels("Job", "Namespace", "Type")
}
