package parse

import (
	"slices"
	"strings"
)

var ncclTool = &tool{
	name:      "nccl",
	aliases:   []string{"nccl-tests", "rccl"},
	detect:    func(line string) bool { return strings.HasPrefix(line, "# nThread ") || ncclHeader(line) },
	newParser: func() parser { return &nccl{} },
}

func ncclHeader(line string) bool { return line[0] == '#' && strings.Contains(line, " busbw") }

var ncclFailure = contains("Test NCCL failure", "Test CUDA failure", "Test failure ")

type nccl struct {
	noEnd
	columns []string
	// averaged is set after the line with the average, which is the headline.
	averaged bool
	// algorithmSum adds up the algorithm bandwidth of the rows.
	algorithmSum, rows float64
}

func (p *nccl) line(line string, out *output) {
	switch key, value := keyValue(line, ":"); {
	case ncclFailure(line), jobAborted(line):
		out.runFailed(line)
	case strings.HasPrefix(line, "# nThread "):
		out.begin()
	case ncclHeader(line):
		*p = nccl{columns: strings.Fields(line[1:])}
		out.running = true
	case key == "# Out of bounds values" && firstField(value) != "0":
		out.runFailed(line)
	case key == "# Avg bus bandwidth":
		p.average(number(firstField(value)), out)
		p.averaged = true
	case p.averaged:
		// A line always follows, and shows that no digit was lost.
		p.averaged = false
		out.complete()
	default:
		p.row(numericRow(line), out)
	}
}

// average reports the headline. With one rank nothing crosses a bus, and most collectives have a bus bandwidth of 0.
func (p *nccl) average(busBandwidth float64, out *output) {
	switch {
	case busBandwidth != 0 || p.rows == 0:
		out.headline("bus_bandwidth_mean", busBandwidth, "GB/s")
	case p.algorithmSum == 0:
		out.fail("the bus bandwidth is 0, as it is with one rank, and the sizes are too small for another bandwidth")
	default:
		out.headline("algorithm_bandwidth_mean", p.algorithmSum/p.rows, "GB/s")
	}
}

// row reads the out-of-place half, which comes first.
func (p *nccl) row(cells []string, out *output) {
	// Collectives that do not reduce leave redop blank in old versions.
	missing := len(p.columns) - len(cells)
	if cells == nil || missing < 0 || missing > 1 || cells[0] == "0" {
		return
	}
	for _, c := range []struct{ heading, name, unit string }{
		{heading: "busbw", name: "bus_bandwidth", unit: "GB/s"},
		{heading: "time", name: "time", unit: "us"},
		{heading: "cputime", name: "cpu_time", unit: "us"},
		{heading: "algbw", name: "algorithm_bandwidth", unit: "GB/s"},
	} {
		if i := slices.Index(p.columns, c.heading) - missing; i > 0 {
			out.add(c.name, number(cells[i]), c.unit, "size", cells[0])
			if c.heading == "algbw" {
				p.algorithmSum += number(cells[i])
				p.rows++
			}
		}
	}
}
