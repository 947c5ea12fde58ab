package parse

import (
	"regexp"
	"strings"
)

var perftestTool = &tool{
	name:      "perftest",
	aliases:   []string{"ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_write_lat", "ib_read_lat", "ib_send_lat"},
	detect:    func(line string) bool { return perftestServer(line) || perftestTitle(line) || perftestHeader(line) },
	newParser: func() parser { return &perftest{seen: map[string]bool{}} },
}

var (
	perftestServer  = startsWith("* Waiting for client to connect... *")
	perftestName    = regexp.MustCompile(`^(?:RDMA_\w+|Send\w*|Atomic) (?:[\w ]+ )?(?:BW|Latency) Test$`)
	perftestHeading = regexp.MustCompile(`#\w+|tps average|(?:BW |MsgRate |[\d.]+% )?\w+\[[^\]]+\]`)
	perftestFailure = startsWith("Completion with error", "Failed status ")
	// perftestComplaint accepts errors and warnings, which look alike.
	perftestComplaint = startsWith("Couldn't ", "Unable to ", "Failed to ", "Failed exchange ")

	// perftestColumns are by heading. The MB of old versions is 2²⁰ bytes too.
	perftestColumns = map[string]column{
		"BW average[MB/sec]":     {name: "bandwidth", unit: "MiB/s"},
		"BW average[MiB/sec]":    {name: "bandwidth", unit: "MiB/s"},
		"BW average[Gb/sec]":     {name: "bandwidth", unit: "Gbit/s"},
		"MsgRate[Mpps]":          {name: "messages", unit: "M/s"},
		"t_min[usec]":            {name: "latency_min", unit: "us"},
		"t_max[usec]":            {name: "latency_max", unit: "us"},
		"t_typical[usec]":        {name: "latency_p50", unit: "us"},
		"t_avg[usec]":            {name: "latency_mean", unit: "us"},
		"99% percentile[usec]":   {name: "latency_p99", unit: "us"},
		"99.9% percentile[usec]": {name: "latency_p99.9", unit: "us"},
		"tps average":            {name: "transactions", unit: perSecond},
	}
)

func perftestTitle(line string) bool {
	return strings.HasSuffix(line, " Test") && perftestName.MatchString(line)
}

func perftestHeader(line string) bool {
	isTable := strings.HasPrefix(line, "#bytes") && strings.Contains(line, "#iterations")
	return isTable && (strings.Contains(line, "BW average[") || strings.Contains(line, " t_"))
}

type perftest struct {
	curve
	test    string
	columns []column
	// main is the name of the column that has the headline.
	main string
	// hasRows is set once the open table has a row.
	hasRows bool
	// hasServer is set if a server writes to the log. It repeats its client's rows, which are in seen.
	hasServer bool
	seen      map[string]bool
	// complaint is the likely cause if no result follows.
	complaint string
}

func (p *perftest) line(line string, out *output) {
	switch {
	case perftestFailure(line) && out.running:
		out.runFailed(line)
	case perftestComplaint(line):
		p.complaint = line
	case perftestServer(line):
		p.hasServer = true
	case perftestTitle(line):
		p.checkClosed(out)
		p.test = strings.ToLower(strings.TrimSuffix(line, " Test"))
		p.columns = nil
		out.running = true
	case perftestHeader(line):
		p.checkClosed(out)
		p.header(line)
		out.running = true
	case strings.HasPrefix(line, "----------") && p.hasRows:
		p.curve.end(out)
		p.hasRows = false
		out.complete()
	default:
		p.row(numericRow(line), out)
	}
}

func (p *perftest) header(line string) {
	p.columns = nil
	p.main = ""
	for _, heading := range perftestHeading.FindAllString(line, 32) {
		c := perftestColumns[heading]
		p.columns = append(p.columns, c)
		// The median is perftest's own choice, but a test of fixed duration has only the mean.
		if p.main == "" && (c.name == "bandwidth" || c.name == "latency_p50" || c.name == "latency_mean") {
			p.main = c.name
		}
	}
}

func (p *perftest) row(cells []string, out *output) {
	if !out.running || len(p.columns) == 0 || len(cells) < len(p.columns) {
		return
	}
	p.hasRows = true
	key := shorten(p.test + " " + strings.Join(cells, " "))
	if p.hasServer && p.seen[key] {
		return
	}
	p.seen[key] = true
	labels := []string{"test", p.test, "size", cells[0]}
	for i, c := range p.columns {
		switch c.name {
		case "":
		case p.main:
			p.point(c, cells[0], number(cells[i]), labels, out)
		default:
			out.add(c.name, number(cells[i]), c.unit, labels...)
		}
	}
}

func (p *perftest) checkClosed(out *output) {
	if p.hasRows {
		out.fail("the run was cut off: its table has no closing line")
	}
}

func (p *perftest) end(out *output) {
	if out.running && p.complaint != "" {
		out.runFailed(p.complaint)
	}
	p.checkClosed(out)
}
