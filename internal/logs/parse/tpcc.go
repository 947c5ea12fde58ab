package parse

import (
	"slices"
	"strings"
)

// tpccTool reads the TPC-C of "cockroach workload".
var tpccTool = &tool{
	name:      "tpcc",
	aliases:   []string{"tpc-c"},
	detect:    tpccHeader,
	newParser: func() parser { return &tpcc{} },
	emptyHint: "there is no tpmC line",
}

var tpccHeader = startsWith("_elapsed_")

type tpcc struct {
	noEnd
	// columns is set between the tpmC heading and its row.
	columns []string
}

func (p *tpcc) line(line string, out *output) {
	switch {
	case strings.HasPrefix(line, "Audit check") && strings.Contains(line, "FAIL"), strings.HasPrefix(line, "Error: "):
		out.runFailed(line)
	case tpccHeader(line):
		out.running = true
		p.columns = nil
		if columns := strings.Fields(strings.ReplaceAll(line, "_", " ")); slices.Contains(columns, "tpmC") {
			p.columns = columns
		}
	case startsWithDigit(line) && len(strings.Fields(line)) == len(p.columns):
		for i, cell := range strings.Fields(line) {
			switch name, isLatency := strings.CutSuffix(p.columns[i], "(ms)"); {
			case name == "tpmC":
				out.headline("new_orders", number(cell), "1/min")
			case name == "efc":
				out.add("efficiency", number(strings.TrimSuffix(cell, "%"))/100, "")
			case isLatency:
				out.add("latency_"+strings.NewReplacer("avg", "mean", "pMax", "max").Replace(name), number(cell), "ms")
			}
		}
		p.columns = nil
		out.complete()
	}
}
