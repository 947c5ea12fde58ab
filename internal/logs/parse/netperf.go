package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var netperfTool = &tool{
	name:      "netperf",
	detect:    func(line string) bool { return netperfBanner(line) || netperfNoServer(line) },
	newParser: func() parser { return &netperf{} },
}

var (
	netperfTitle   = regexp.MustCompile(`^(?:MIGRATED )?(?:TCP|UDP|SCTP|OMNI) [\w/| -]*(?:TEST|Test) (?:from|to) \S`)
	netperfUnit    = regexp.MustCompile(`10\^[0369]bits|\b[KMG]?Bytes */s|\b[KMG]Bytes\b|Trans\b`)
	netperfNumbers = regexp.MustCompile(`^[\d.]+\s+[\d.]+(?:\s|$)`)
	netperfRow     = regexp.MustCompile(`^\d+\s+\d[\d.]*\s+\d[\d.]*\s+\d[\d.]*(?:\s|$)`)
	// netperfRate needs both decimals, which shows that no digit was lost.
	netperfRate     = regexp.MustCompile(`^\d+\.\d\d+$`)
	netperfNoServer = startsWith("establish control: ", "establish_control could not")
	netperfFailure  = startsWith("netperf: remote error", "send_data: data send error")
	// netperfComplaint accepts errors and warnings, which look alike.
	netperfComplaint = startsWith("netperf: ", "recv_response")

	netperfUnits = map[string]string{
		"10^0bits": "bit/s", "10^3bits": "kbit/s", "10^6bits": "Mbit/s", "10^9bits": "Gbit/s",
		"Bytes": "B/s", "KBytes": "KiB/s", "MBytes": "MiB/s", "GBytes": "GiB/s", "Trans": perSecond,
	}
)

func netperfBanner(line string) bool {
	isLikely := strings.Contains(line, " TEST ") || strings.Contains(line, " Test ")
	return isLikely && netperfTitle.MatchString(line)
}

type netperf struct {
	// banner is the current test's. With -P 0 there is none, and there are no headings.
	banner string
	// unit is the one in the headings.
	unit string
	// sent is the count of UDP messages, while the receiver's row is due.
	sent     string
	selected netperfSelection
	// complaint is the likely cause if no result follows.
	complaint string
}

func (p *netperf) line(line string, out *output) {
	switch {
	case netperfNoServer(line), netperfFailure(line):
		out.runFailed(line)
	case netperfComplaint(line):
		p.complaint = line
	case netperfBanner(line):
		p.end(out)
		out.begin()
		*p = netperf{banner: line}
	case p.banner != "" && !out.running:
	case p.selected.line(line, p.banner, out):
	case netperfRate.MatchString(line):
		out.fail("a lone number does not say what it measures: leave out -v 0, or use -k")
	case p.banner != "" && p.unit == "" && netperfNumbers.MatchString(line):
		out.fail("the table's headings are not known: use -o or -k in place of -O")
	case netperfRow.MatchString(line):
		p.row(strings.Fields(line), out)
	case strings.Contains(line, " per tran "):
		p.unit = "us"
	case p.banner != "" && p.unit == "":
		p.unit = netperfUnitIn(line)
	}
}

func netperfUnitIn(text string) string {
	return netperfUnits[strings.TrimRight(strings.TrimSuffix(netperfUnit.FindString(text), "/s"), " ")]
}

// row tells the tests apart by the column of the elapsed time, which is the first with a fraction.
func (p *netperf) row(cells []string, out *output) {
	elapsed := slices.IndexFunc(cells, func(cell string) bool { return strings.Contains(cell, ".") })
	switch {
	case elapsed == 1 && p.sent != "":
		p.result(cells, 3, "Mbit/s", out)
		out.addCost("loss", max(0, 1-number(cells[2])/number(p.sent)))
		p.sent = ""
	case elapsed == 2:
		// The sender's rate includes what was lost.
		p.sent = cells[3]
		out.running = true
	case elapsed == 3:
		p.result(cells, 4, "Mbit/s", out)
	case elapsed == 4:
		p.result(cells, 5, perSecond, out)
	}
}

func (p *netperf) result(cells []string, column int, defaultUnit string, out *output) {
	out.running = true
	isWhole := column < len(cells)-1 || column < len(cells) && netperfRate.MatchString(cells[column])
	if !isWhole {
		return
	}
	name := "throughput"
	if p.unit == "us" {
		name = "latency_mean"
	}
	out.headline(name, number(cells[column]), cmp.Or(p.unit, defaultUnit))
	out.complete()
}

func (p *netperf) end(out *output) {
	p.selected.report(p.banner, out)
	if out.running && p.complaint != "" {
		out.runFailed(p.complaint)
	}
}
