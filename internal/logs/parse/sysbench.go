package parse

import (
	"regexp"
	"strings"
)

var sysbenchTool = &tool{
	name: "sysbench",
	detect: func(line string) bool {
		isBanner := strings.HasPrefix(line, "sysbench ") && strings.Contains(line, "LuaJIT")
		isMemoryTotal := strings.HasPrefix(line, "Total operations: ") && strings.HasSuffix(line, " per second)")
		return sysbenchSection(line) || isBanner || isMemoryTotal
	},
	newParser: func() parser { return &sysbench{} },
}

var (
	sysbenchSection = startsWith("Running the test with following options", "Threads started!",
		"CPU speed:", "SQL statistics:", "File operations:")
	sysbenchRate     = regexp.MustCompile(`\(([\d.]+) per sec`)
	sysbenchTransfer = regexp.MustCompile(`transferred \(([\d.]+) Mi?B/sec\)`)
	// Version 1.1 prints file results as "read:  IOPS=1.0 2.0 MiB/s (2.1 MB/s)".
	sysbenchFile = regexp.MustCompile(`^IOPS=([\d.]+) ([\d.]+) MiB/s`)
)

// sysbench keeps a run's rates until its end, because which of them is the
// headline depends on the test.
type sysbench struct {
	noEnd
	rate, bandwidth, events, elapsed float64
}

func (p *sysbench) line(line string, out *output) {
	key, value := keyValue(line, ":")
	switch key {
	case "FATAL", "PANIC":
		out.runFailed(line)
	case "Running the test with following options":
		out.begin()
	case "Threads started!", "General statistics":
		out.running = true
	case "events per second", "events/s (eps)":
		if p.rate == 0 {
			p.rate = number(value)
		}
	case "Total operations", "transactions", "queries", "ignored errors":
		if m := sysbenchRate.FindStringSubmatch(value); m != nil {
			p.perSecond(key, number(m[1]), out)
		}
	case "reads/s", "writes/s", "fsyncs/s":
		if number(value) != 0 {
			out.add(strings.TrimSuffix(key, "s/s")+"_iops", number(value), perSecond)
		}
	case "read, MiB/s":
		p.file("read", number(value), out)
	case "written, MiB/s":
		p.file("write", number(value), out)
	case "read", "write":
		if m := sysbenchFile.FindStringSubmatch(value); m != nil && number(m[1]) != 0 {
			out.add(key+"_iops", number(m[1]), perSecond)
			p.file(key, number(m[2]), out)
		}
	case "total time", "time elapsed":
		p.elapsed = number(strings.TrimSuffix(value, "s"))
	case "total number of events":
		p.events = number(value)
	case "avg", "max":
		if p.elapsed > 0 {
			out.add("latency_"+strings.Replace(key, "avg", "mean", 1), number(strings.TrimSuffix(value, "ms")), "ms")
		}
	case "Threads fairness":
		p.summarize(out)
	default:
		if percent, ok := strings.CutSuffix(key, "th percentile"); ok && p.elapsed > 0 {
			out.add(percentileName(percent), number(value), "ms")
		} else if m := sysbenchTransfer.FindStringSubmatch(line); m != nil {
			p.bandwidth = number(m[1])
		}
	}
}

func (p *sysbench) perSecond(key string, rate float64, out *output) {
	switch key {
	case "queries":
		out.add("queries", rate, perSecond)
	case "ignored errors":
		out.addCost("ignored_errors_per_second", rate)
	default:
		p.rate = rate
	}
}

func (p *sysbench) file(direction string, mebibytes float64, out *output) {
	if mebibytes != 0 {
		out.add(direction+"_bandwidth", mebibytes, "MiB/s")
		p.bandwidth += mebibytes
	}
}

func (p *sysbench) summarize(out *output) {
	if p.rate == 0 {
		p.rate = p.events / p.elapsed
	}
	if p.bandwidth > 0 {
		out.headline("throughput", p.bandwidth, "MiB/s")
		out.add("events", p.rate, perSecond)
	} else {
		out.headline("throughput", p.rate, perSecond)
	}
	out.complete()
	*p = sysbench{}
}
