package parse

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var iperf2Tool = &tool{
	name: "iperf2",
	detect: func(line string) bool {
		return iperf2Client(line) || iperf2Server(line) || iperf2Connection(line) != nil
	},
	newParser: func() parser { return &iperf2{} },
	emptyHint: "the run failed, or printed CSV: leave out -y",
}

var (
	iperf2Server    = startsWith("Server listening on TCP port ", "Server listening on UDP port ")
	iperf2Failure   = contains("connect failed", "write failed", "did not receive ack of last datagram")
	iperf2Connected = regexp.MustCompile(`^\[ *\*?(\d+)\] local \S+ port (\d+) connected with \S+ port (\d+)`)
	iperf2Row       = regexp.MustCompile(`^\[ *(\*?)(\d+|SUM)(?:-\d+)?\] +([\d.]+) *- *([\d.]+) +sec` +
		` +\S+ \w+ +([\d.]+) ([KMGT]?)(bits|Bytes)/sec(?: +([\d.]+) ms +(\d+)/ *(\d+) +\()?`)
)

func iperf2Client(line string) bool {
	return strings.HasPrefix(line, "Client connecting to ") && strings.Contains(line, "P port ")
}

func iperf2Connection(line string) []string {
	if line[0] != '[' || !strings.Contains(line, " connected with ") {
		return nil
	}
	return iperf2Connected.FindStringSubmatch(line)
}

// iperf2Stream is a connection and its latest row, or the latest SUM.
type iperf2Stream struct {
	localPort, remotePort string
	reverse               bool
	// whole is set if the row is of the whole test. Nothing but its interval says so.
	whole, hasRow bool
	rate          float64
	// received is set if the row is that of a UDP receiver, which has the other figures.
	received                bool
	jitter, lost, datagrams float64
}

type iperf2 struct {
	streams map[string]*iperf2Stream
	sum     iperf2Stream
	// listening is the port of the server, or that of a client that also receives.
	listening     string
	isClient, udp bool
	// foreign is set within the output of iperf3, whose rows look the same.
	foreign bool
}

func (p *iperf2) line(line string, out *output) {
	if iperf2Client(line) || iperf2Server(line) {
		p.banner(line, out)
	} else if m := iperf2Connection(line); m != nil {
		p.reportIfWhole(out)
		stream := p.stream(m[1], out)
		if stream.hasRow {
			out.fail("a run was cut off: the next one starts before its result")
		}
		stream.localPort = m[2]
		stream.remotePort = m[3]
		if strings.Contains(line, "(full-duplex)") {
			p.stream("*"+m[1], out)
		}
		p.foreign = false
		out.running = true
	} else if iperf3Start(line) || strings.HasPrefix(line, "Accepted connection from ") {
		p.foreign = true
	} else if iperf2Failure(line) && out.running {
		out.runFailed(line)
	} else if m := iperf2Row.FindStringSubmatch(line); m != nil && !p.foreign {
		p.row(m, out)
	}
}

func (p *iperf2) banner(line string, out *output) {
	p.reportIfWhole(out)
	p.foreign = false
	p.udp = strings.Contains(line, " UDP port ")
	p.isClient = iperf2Client(line)
	if p.isClient {
		out.running = true
		return
	}
	_, port := keyValue(line, " port ")
	p.listening = firstField(port)
}

func (p *iperf2) stream(id string, out *output) *iperf2Stream {
	const maxStreams = 4096
	if p.streams == nil {
		p.streams = map[string]*iperf2Stream{}
	}
	if len(p.streams) > maxStreams {
		out.fail("the test has too many streams: use --sum-only")
	}
	if p.streams[id] == nil {
		p.streams[strings.Clone(id)] = &iperf2Stream{}
	}
	return p.streams[id]
}

func (p *iperf2) row(m []string, out *output) {
	star, id := m[1], m[2]
	start, end := m[3], m[4]
	rate, prefix, unit := m[5], m[6], m[7]
	stream := &p.sum
	// A full-duplex connection has two streams of one number, and a star marks the one that it receives.
	if p.streams[star+id] != nil {
		id = star + id
	}
	if id != "SUM" {
		stream = p.stream(id, out)
	}
	// An interval ends on the dot, which a TCP client's test does not. Only versions that print four decimals show it.
	endsOnTheDot := p.isClient && !p.udp && strings.HasSuffix(end, "000")
	isFirstInterval := !stream.hasRow && endsOnTheDot && number(end) < 10
	stream.whole = number(start) == 0 && !isFirstInterval
	stream.hasRow = true
	stream.reverse = star != ""
	stream.rate = iperfBitRate(rate, prefix, unit)
	stream.received = m[8] != ""
	stream.jitter = number(m[8])
	stream.lost = number(m[9])
	stream.datagrams = number(m[10])
	out.running = true
}

// directions sorts the streams. With -d and -r, the reverse ones are those that the client accepts.
func (p *iperf2) directions() (forward, reverse []*iperf2Stream) {
	ownPorts := map[string]bool{}
	for _, stream := range p.streams {
		ownPorts[stream.localPort] = true
	}
	for _, id := range slices.Sorted(maps.Keys(p.streams)) {
		stream := p.streams[id]
		isAccepted := p.isClient && p.listening != "" && stream.localPort == p.listening
		switch {
		case isAccepted && stream.remotePort != p.listening && ownPorts[stream.remotePort]:
			// A server that writes to the same log shows the other end of a client's stream.
		case isAccepted, stream.reverse:
			reverse = append(reverse, stream)
		default:
			forward = append(forward, stream)
		}
	}
	return forward, reverse
}

// reportIfWhole reports the test if all of its results are in.
func (p *iperf2) reportIfWhole(out *output) {
	for _, stream := range p.streams {
		if !stream.whole || p.udp && !stream.received {
			return
		}
	}
	forward, reverse := p.directions()
	streams := slices.Concat(forward, reverse)
	switch {
	case len(forward) > 0 && len(reverse) > 0:
		reportIperf2(forward, "forward", out)
		reportIperf2(reverse, "reverse", out)
	case len(streams) == 1, len(streams) > 1 && p.udp:
		direction := ""
		if len(reverse) > 0 && !reverse[0].reverse {
			direction = "reverse"
		}
		reportIperf2(streams, direction, out)
	case p.sum.whole && p.sum.received == p.udp:
		reportIperf2([]*iperf2Stream{&p.sum}, "", out)
	default:
		return
	}
	p.streams = nil
	p.sum = iperf2Stream{}
}

func reportIperf2(streams []*iperf2Stream, direction string, out *output) {
	var total iperf2Stream
	for _, stream := range streams {
		total.rate += stream.rate
		total.jitter += stream.jitter / float64(len(streams))
		total.lost += stream.lost
		total.datagrams += stream.datagrams
	}
	flow := iperf3Flow{Rate: &total.rate}
	if total.datagrams > 0 {
		flow.Jitter = &total.jitter
		flow.LostPercent = new(100 * total.lost / total.datagrams)
	}
	flow.report(direction, out)
}

func (p *iperf2) end(out *output) {
	p.reportIfWhole(out)
	if out.running && p.udp && p.isClient {
		out.fail("the log has no report from the server, so the rate at the receiver is not known")
	}
}
