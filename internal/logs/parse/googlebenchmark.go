package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var googleBenchmarkTool = &tool{
	name:    "google-benchmark",
	aliases: []string{"gbench", "googlecpp"},
	detect: func(line string) bool {
		return isGoogleHeader(line) || isGoogleBanner(line) || googleNoMatch(line) || strings.HasPrefix(line, googleCSV)
	},
	newParser: func() parser { return &googleBenchmark{} },
	detectJSON: func(text []byte) bool {
		return hasKey(text, "context") && hasKey(text, "num_cpus") && hasKey(text, "mhz_per_cpu")
	},
}

const googleCSV = "name,iterations,real_time,cpu_time,time_unit,"

var (
	googleNoMatch = startsWith("Failed to match any benchmarks against regex")
	googleHeader  = regexp.MustCompile(`^Benchmark +Time +CPU +Iterations(.*)`)
	googleRow     = regexp.MustCompile(`^(\S.*?) +([\d.e+]+) ([num]?s) +([\d.e+]+) ([num]?s) +(\d+)(?: +(.*))?$`)
	googlePartRow = regexp.MustCompile(`^\S+  +[\d.]+(?: [num]?s?(?: +[\d.]+(?: [num]?s?)?)?)?$`)
	googleCounter = regexp.MustCompile(`([^=\s][^=]*)=(\S+)`)
	googleAmount  = regexp.MustCompile(`^(-?[\d.]+(?:e[+-]?\d+)?)([kKMGTPmunp]?)(i?)(/s|s)?$`)
	// googleOldRate is how versions before 1.5 print bytes_per_second.
	googleOldRate = regexp.MustCompile(`(?:^| )([\d.]+[kMGT]?)B/s`)
)

func isGoogleBanner(line string) bool {
	return strings.HasPrefix(line, "Run on (") && strings.Contains(line, " MHz CPU")
}

func isGoogleHeader(line string) bool {
	return strings.HasPrefix(line, "Benchmark ") && googleHeader.MatchString(line)
}

// googleResult is a repetition or an aggregate.
type googleResult struct {
	name, iterations string
	format           format
	time             v1alpha1.Metric
	others           []v1alpha1.Metric
}

type googleBenchmark struct {
	// table is the format of the table being read, and counters are its further columns.
	table    format
	counters []string
	// results wait for the end, because only the rows around it show that a row is an aggregate.
	results []googleResult
}

func (p *googleBenchmark) line(line string, out *output) {
	switch {
	case googleNoMatch(line), jobAborted(line), strings.Contains(line, " ERROR OCCURRED: '"):
		out.runFailed(strings.Join(strings.Fields(line), " "))
	case isGoogleBanner(line):
		out.running = true
	case isGoogleHeader(line):
		p.table = textFormat
		p.counters = strings.Fields(googleHeader.FindStringSubmatch(line)[1])
	case strings.HasPrefix(line, googleCSV):
		p.table = csvFormat
		p.counters = csvCells(line)
	case p.table == textFormat:
		p.row(line, out)
	case p.table == csvFormat && strings.HasPrefix(line, `"`):
		p.csvRow(csvCells(line), out)
	}
}

func (p *googleBenchmark) keep(result googleResult, out *output) {
	if len(p.results) <= maxMetrics {
		p.results = append(p.results, result)
	} else {
		out.fail("the log has too many results")
	}
	out.complete()
}

func (p *googleBenchmark) row(line string, out *output) {
	m := googleRow.FindStringSubmatch(shortenRow(line))
	if m == nil {
		// A whole row after it shows that this was something else.
		out.running = out.running || googlePartRow.MatchString(line)
		return
	}
	result := googleResult{name: m[1], iterations: m[6], format: textFormat, time: ReadMetric("time", m[2], m[3])}
	result.others = append(result.others, ReadMetric("cpu_time", m[4], m[5]))
	for _, counter := range googleCounter.FindAllStringSubmatch(m[7], -1) {
		result.addCounter(counter[1], counter[2])
	}
	if rate := googleOldRate.FindStringSubmatch(m[7]); rate != nil {
		result.addCounter("bytes_per_second", rate[1]+"/s")
	}
	// In a table of counters, a name with a space would shift the columns.
	cells := strings.Fields(m[7])
	isNoAmount := func(cell string) bool { return !googleAmount.MatchString(cell) }
	if len(cells) >= len(p.counters) && !slices.ContainsFunc(cells[:len(p.counters)], isNoAmount) {
		for i, name := range p.counters {
			result.addCounter(name, cells[i])
		}
	}
	p.keep(result, out)
}

// shortenRow copies a row, and bounds the memory that it holds until the end.
func shortenRow(line string) string { return strings.Clone(line[:min(len(line), 8*maxText)]) }

func (p *googleBenchmark) csvRow(cells []string, out *output) {
	const errorOccurred, errorMessage = 8, 9
	switch {
	case len(cells) <= errorMessage:
		out.fail(rowCutOff)
	case cells[errorOccurred] == "true":
		out.runFailed(cells[0] + ": " + cells[errorMessage])
	case cells[1] != "" && units[cells[4]].base == seconds:
		result := googleResult{name: shorten(cells[0]), iterations: shorten(cells[1]), format: csvFormat}
		result.time = ReadMetric("time", cells[2], cells[4])
		result.others = append(result.others, ReadMetric("cpu_time", cells[3], cells[4]))
		for i := 5; i < min(len(cells), len(p.counters)); i++ {
			if p.counters[i] != "label" && finite(number(cells[i])) {
				result.others = append(result.others, googleCounterMetric(p.counters[i], cells[i], scale{factor: 1}))
			}
		}
		p.keep(result, out)
	}
}

var googleFractions = map[string]float64{"m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}

// addCounter reads an amount such as 1.5Gi/s, 2.5k or 3ms.
func (r *googleResult) addCounter(name, amount string) {
	m := googleAmount.FindStringSubmatch(amount)
	if m == nil || name == "UserCounters..." || !finite(number(m[1])) {
		return
	}
	s := scale{base: units[m[4]].base, factor: cmp.Or(googleFractions[m[2]], decimalPrefixes[m[2]])}
	// Old versions count bytes in powers of 1024 and print no i.
	if s.factor > 1 && (m[3] == "i" || name == "bytes_per_second") {
		s.factor = units[binaryPrefix(m[2])+"B"].factor
	}
	r.others = append(r.others, googleCounterMetric(name, m[1], s))
}

func googleCounterMetric(name, text string, s scale) v1alpha1.Metric {
	switch name {
	case "bytes_per_second":
		s.base = bytesPerSecond
	case "items_per_second":
		s.base = perSecond
	}
	metric := s.apply(ReadMetric(name, text, ""))
	metric.Better = directionOf(name, metric.Unit)
	return metric
}

// googleAggregates returns how many of the first results are the aggregates of one benchmark, and its name.
// A benchmark's own name may end in _mean too.
func googleAggregates(results []googleResult, repeats map[string]int) (count int, name string) {
	name, isMean := strings.CutSuffix(results[0].name, "_mean")
	if !isMean {
		return 0, ""
	}
	hasDeviation := false
	for _, r := range results {
		startsAgain := count > 0 && r.name == results[0].name
		if startsAgain || !strings.HasPrefix(r.name, name+"_") || r.iterations != results[0].iterations {
			break
		}
		hasDeviation = hasDeviation || r.name == name+"_stddev"
		count++
	}
	followsRepeats := repeats[name] > 1 && number(results[0].iterations) <= float64(repeats[name])
	if !hasDeviation && !followsRepeats {
		return 0, ""
	}
	return count, name
}

func (p *googleBenchmark) end(out *output) {
	repeats := map[string]int{}
	for rest := p.results; len(rest) > 0; {
		first := rest[0]
		count, name := googleAggregates(rest, repeats)
		if count == 0 {
			repeats[first.name]++
			first.report(out)
		} else if repeats[name] == 0 {
			// With only aggregates to go by, the mean stands for the benchmark.
			first.name = name
			first.report(out)
		}
		rest = rest[max(1, count):]
	}
	out.dropCopies(memberLabel)
	out.chooseHeadline()
}

func (r *googleResult) report(out *output) {
	out.format = r.format
	out.addHeadline(r.time, memberLabel, r.name)
	for _, m := range r.others {
		if m.Name != "" && m.Name != r.time.Name {
			out.addOther(m, memberLabel, r.name)
		}
	}
}
