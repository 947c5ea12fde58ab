package parse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

var iperf3Tool = &tool{
	name:       "iperf3",
	aliases:    []string{"iperf"},
	detect:     func(line string) bool { return iperf3Failure(line) || iperf3Start(line) || iperf3Header(line) },
	newParser:  func() parser { return &iperf3{} },
	detectJSON: isIperf3JSON,
}

var (
	iperf3Failure = startsWith("iperf3: error", "iperf3: interrupt", "iperf3: parameter error", "iperf3: the ")
	iperf3Total   = regexp.MustCompile(`\[ *(\d+|SUM)\](?:\[([TR]X)-[CS]\])? +[\d.]+-[\d.]+ +sec` +
		` +\S+ \w+ +([\d.]+) ([KMGT]?)(bits|Bytes)/sec` +
		`(?: +([\d.]+) ms +\S+ \(([\d.e+-]+)%\)| +(\d+))? +(sender|receiver)$`)
	// iperf3OldUDP is the one total that versions before 3.2 print for UDP.
	iperf3OldUDP = regexp.MustCompile(`\] +0\.00-[\d.]+ +sec +\S+ \w+ +([\d.]+) ([KMGT]?)(bits|Bytes)/sec` +
		` +([\d.]+) ms +(\d+)/(\d+) +\(\S+%\)$`)
)

func iperf3Start(line string) bool {
	return strings.Contains(line, "Connecting to host ") && strings.Contains(line, ", port ")
}

func iperf3Header(line string) bool {
	return strings.Contains(line, "[ ID]") && strings.Contains(line, "Bitrate")
}

func isIperf3JSON(text []byte) bool {
	isReport := hasKey(text, "test_start") || hasKey(text, "connected") && hasKey(text, "intervals")
	isEndEvent := hasKey(text, "event") && hasKey(text, "sum_received")
	isErrorEvent := bytes.HasPrefix(text, []byte(`{"event":"error","data":"`))
	return isReport || isEndEvent || isErrorEvent
}

// iperf3Flow is one direction of a test. The receiver's figures count, because
// the sender's include what was lost or is still in a buffer.
type iperf3Flow struct {
	Rate        *float64 `json:"bits_per_second"`
	Retransmits *float64 `json:"retransmits"`
	Jitter      *float64 `json:"jitter_ms"`
	LostPercent *float64 `json:"lost_percent"`
}

func (f iperf3Flow) report(direction string, out *output) {
	if f.Rate == nil {
		return
	}
	out.headline("throughput", *f.Rate, bitsPerSecond, "direction", direction)
	if f.Retransmits != nil {
		out.addCost("retransmits", *f.Retransmits, "direction", direction)
	}
	if f.Jitter != nil && f.LostPercent != nil {
		out.add("jitter", *f.Jitter, "ms", "direction", direction)
		out.addCost("loss", *f.LostPercent/100, "direction", direction)
	}
	out.complete()
}

// atReceiver takes the loss off a rate that is the sender's.
func (f iperf3Flow) atReceiver() iperf3Flow {
	if f.Rate != nil && f.LostPercent != nil {
		f.Rate = new(*f.Rate * (1 - *f.LostPercent/100))
	}
	return f
}

// iperfBitRate converts a printed rate, whose prefix is binary for bytes and decimal for bits.
func iperfBitRate(rate, prefix, unit string) float64 {
	if unit == "Bytes" {
		return 8 * inBaseUnit(rate, binaryPrefix(prefix)+"B/s")
	}
	return inBaseUnit(rate, prefix+"bit/s")
}

type iperf3 struct {
	// With several streams, the SUM line comes last and so replaces theirs.
	forward, reverse iperf3Flow
	// oldUDP counts only if the test ends without a receiver's total, as a first interval looks the same.
	oldUDP iperf3Flow
	// parallel is set while a SUM line is due.
	parallel bool
	// quoting is set within the server's output, which a client can print.
	quoting bool
	// refused is a failure to connect that no test has followed yet.
	refused string
}

func (p *iperf3) line(line string, out *output) {
	switch {
	case strings.Contains(line, "Server listening on ") && !p.quoting:
		p.report(out)
	case strings.HasSuffix(line, "interrupt - the server has terminated") && !out.running:
		// This is how an idle server ends.
	case iperf3Failure(line):
		// A client that waits for its server tries again, so this is not final.
		if strings.Contains(line, "unable to connect to server") {
			p.report(out)
			p.refused = line
		} else {
			out.runFailed(line)
		}
	case iperf3Start(line):
		p.report(out)
		out.begin()
	case !p.quoting && strings.Contains(line, "Accepted connection from "):
		// A server that sends never learns the result, so none is due.
		p.report(out)
	case strings.HasSuffix(line, "Server output:"):
		p.quoting = true
	case strings.HasSuffix(line, "iperf Done."):
		if p.forward.Rate == nil {
			p.forward = p.oldUDP.atReceiver()
		}
		p.report(out)
	case strings.HasSuffix(line, "sender"), strings.HasSuffix(line, "receiver"):
		isOwnTotal := !p.quoting || strings.Contains(line, "X-C]")
		if m := iperf3Total.FindStringSubmatch(line); m != nil && isOwnTotal {
			p.total(m)
		}
	case !p.quoting:
		p.parallel = p.parallel || strings.Contains(line, "[SUM]")
		if strings.HasSuffix(line, "%)") {
			p.oldUDPTotal(line)
		}
	}
}

func (p *iperf3) oldUDPTotal(line string) {
	if m := iperf3OldUDP.FindStringSubmatch(line); m != nil {
		p.oldUDP = iperf3Flow{
			Rate:        new(iperfBitRate(m[1], m[2], m[3])),
			Jitter:      new(number(m[4])),
			LostPercent: new(100 * number(m[5]) / number(m[6])),
		}
	}
}

func (p *iperf3) total(m []string) {
	stream, role := m[1], m[2]
	rate, prefix, unit := m[3], m[4], m[5]
	jitter, lost := m[6], m[7]
	retransmits := m[8]
	side := m[9]
	if p.parallel && stream != "SUM" {
		return
	}
	flow := &p.forward
	if role == "RX" {
		flow = &p.reverse
	}
	if retransmits != "" {
		flow.Retransmits = new(number(retransmits))
	}
	if side == "sender" {
		return
	}
	flow.Rate = new(iperfBitRate(rate, prefix, unit))
	if jitter != "" {
		flow.Jitter = new(number(jitter))
		flow.LostPercent = new(number(lost))
	}
}

func (p *iperf3) end(out *output) {
	if p.refused != "" {
		out.runFailed(p.refused)
	}
	p.report(out)
}

func (p *iperf3) report(out *output) {
	reportIperf3(p.forward, p.reverse, out)
	*p = iperf3{}
}

func reportIperf3(forward, reverse iperf3Flow, out *output) {
	if reverse.Rate == nil {
		forward.report("", out)
		return
	}
	forward.report("forward", out)
	reverse.report("reverse", out)
}

type iperf3End struct {
	Sum             iperf3Flow `json:"sum"`
	Sent            iperf3Flow `json:"sum_sent"`
	Received        iperf3Flow `json:"sum_received"`
	SentReverse     iperf3Flow `json:"sum_sent_bidir_reverse"`
	ReceivedReverse iperf3Flow `json:"sum_received_bidir_reverse"`
}

func (*iperf3) document(text []byte, out *output) error {
	var doc struct {
		End   iperf3End `json:"end"`
		Error string    `json:"error"`
		// With --json-stream, each part is a document of its own.
		Event string          `json:"event"`
		Data  json.RawMessage `json:"data"`
	}
	err := json.Unmarshal(text, &doc)
	switch doc.Event {
	case "", "start":
		out.begin()
	case "end":
		err = json.Unmarshal(doc.Data, &doc.End)
	case "error":
		err = json.Unmarshal(doc.Data, &doc.Error)
	}
	if doc.Error != "" {
		out.runFailed(doc.Error)
	}
	// Old versions give only the sum for UDP, which has the sender's rate.
	forward := cmp.Or(doc.End.Received, doc.End.Sum.atReceiver())
	forward.Retransmits = doc.End.Sent.Retransmits
	reverse := doc.End.ReceivedReverse
	reverse.Retransmits = doc.End.SentReverse.Retransmits
	reportIperf3(forward, reverse, out)
	return err
}
