package parse

import (
	"regexp"
	"strings"
)

var heyTool = &tool{
	name:      "hey",
	detect:    func(line string) bool { return heyStart(line) && strings.HasSuffix(line, " secs") },
	newParser: func() parser { return &hey{} },
}

var (
	heySlowest    = regexp.MustCompile(`^Slowest:\s+(?:\d+\.\d{4}|NaN|-?inf) (?:10 )?[a-zµ]+$`)
	heyPercentile = regexp.MustCompile(`^([\d.]+)%+ in (.+)$`)
	heyStatus     = regexp.MustCompile(`^\[(\d+)\]\s+(\d+) responses$`)
	heyError      = regexp.MustCompile(`^\[(\d+)\]\s+(.+)$`)
)

func heyStart(line string) bool {
	return strings.HasPrefix(line, "Slowest:") && heySlowest.MatchString(line)
}

// hey reads the report of hey, or that of oha, which imitates it. Only the
// line "Size/sec" tells them apart, so a parser skips the other tool's runs.
type hey struct {
	loadRuns
	readsOha bool
	run      *loadRun
	// isOha and kept describe the current run.
	isOha, kept bool
	// section is the heading of the list that is being read.
	section string
}

func (p *hey) line(line string, out *output) {
	if heyStart(line) {
		p.checkWhole(out)
		*p = hey{loadRuns: p.loadRuns, readsOha: p.readsOha, run: &loadRun{}}
	}
	if p.run == nil || p.listItem(line, out) {
		return
	}
	if strings.HasSuffix(line, ":") {
		p.section = line
	}
	if p.kept {
		return
	}
	switch key, value := keyValue(line, ":"); key {
	case "Slowest":
		p.latency("max", value)
	case "Fastest":
		p.latency("min", value)
	case "Average":
		p.latency("mean", value)
	case "Requests/sec":
		p.run.rate = number(value)
	case "Size/sec":
		p.isOha = true
	}
}

// listItem reads a line of the current list, and reports whether it was one.
func (p *hey) listItem(line string, out *output) bool {
	switch p.section {
	case "Latency distribution:", "Response time distribution:":
		m := heyPercentile.FindStringSubmatch(line)
		// hey prints 0% for a percentile that it has too few requests for.
		if m != nil && m[1] != "0" {
			p.latency(m[1], m[2])
		}
		return m != nil
	case "Status code distribution:":
		if m := heyStatus.FindStringSubmatch(line); m != nil {
			p.run.countStatus(m[1], number(m[2]))
			p.keepOwn(out)
			return true
		}
	case "Error distribution:":
		if m := heyError.FindStringSubmatch(line); m != nil {
			if m[2] != ohaDeadline {
				p.run.requests += number(m[1])
				p.run.errors += number(m[1])
			}
			p.keepOwn(out)
			return true
		}
	}
	return false
}

// latency reads "0.0123 secs", or oha's "1.2300 10 sec".
func (p *hey) latency(statistic, text string) {
	amount, unit := keyValue(text, " ")
	value := number(amount)
	if single, ok := strings.CutPrefix(unit, "10 "); ok {
		value *= 10
		unit = single
	}
	if units[unit].base == seconds {
		p.run.addLatency(statistic, value, unit)
	}
}

func (p *hey) keepOwn(out *output) {
	if !p.kept && p.isOha == p.readsOha {
		p.keep(p.run, out)
	}
	p.kept = true
}

func (p *hey) checkWhole(out *output) {
	if p.run != nil && !p.kept && p.isOha == p.readsOha {
		out.fail("the run was cut off: its report ends before the status codes")
	}
}

func (p *hey) end(out *output) {
	p.checkWhole(out)
	for _, run := range p.runs {
		if run.requests == 0 {
			out.runFailed("no request was answered in time")
		}
	}
	p.loadRuns.end(out)
}
