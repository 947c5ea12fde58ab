package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// tools is the registry. To add a tool, write its file and list it here.
var tools = []*tool{
	abTool, actionBenchmarkTool, bencherTool, benchmarkDotNetTool, cargoBenchTool, codaitTool, coremarkTool,
	criterionTool, fioTool, fmtrainTool, fmworkTool, fortioTool, glooTool, googleBenchmarkTool, goTestTool,
	gromacsTool, heyTool, hyperfineTool, iperf2Tool, iperf3Tool, jmhTool, k6Tool, linpackTool, llamaBenchTool,
	locustTool, megatronTool, memtierTool, mlperfTool, ncclTool, netperfTool, ohaTool, osuTool, perfStatTool,
	perftestTool, pgbenchTool, pytestTool, redisTool, streamTool, stressNGTool, sysbenchTool, timeTool, tpccTool,
	vegetaTool, vllmTool, wrkTool, ycsbTool,
}

// tool describes one program's output.
type tool struct {
	name    string
	aliases []string
	// detect accepts only lines that no other program prints. It sees every line
	// of every log, so it must be cheap. It should accept the result as well as
	// the banner, which log rotation may have taken.
	detect    func(line string) bool
	newParser func() parser
	// detectJSON is for tools whose parser is a jsonParser. It also sees
	// documents that were cut off.
	detectJSON func(text []byte) bool
	// confirmJSON is for a format without a key of its own, which any program might print. It decides whether
	// a document starts the parser, unless the user has named it.
	confirmJSON func(text []byte) bool
	// lookBack has tests for lines that the parser needs, though they come before those that detect accepts.
	// The parser starts with the last line that each has accepted. They must be cheap too.
	lookBack []func(line string) bool
	// modes are further names in lower case, each of which tells the parser something that the log does not.
	modes map[string]func() parser
	// rank is 1 for a program that wraps others, such as time. Its metrics then come after theirs.
	rank int
	// emptyHint is the likely cause of a log without a result.
	emptyHint string
}

// parser is the state of one tool's reading of one log.
type parser interface {
	// line gets each clean, trimmed line that is not blank.
	line(line string, out *output)
	// end is called after the last line.
	end(out *output)
}

// jsonParser is a parser whose tool can print JSON.
type jsonParser interface {
	document(text []byte, out *output) error
}

// noEnd is embedded by parsers that have nothing left to report after the last line.
type noEnd struct{}

func (noEnd) end(*output) {}

func (t *tool) whyEmpty() string {
	return cmp.Or(t.emptyHint, "the run failed, was cut off or never started")
}

// Names lists the parsers, without their aliases.
func Names() []string {
	var names []string
	for _, t := range tools {
		names = append(names, t.name)
	}
	slices.Sort(names)
	return names
}

// isNone reports whether the name is None, or cpe-operator's name for the parser that reads nothing.
func isNone(name string) bool {
	return strings.EqualFold(name, None) || strings.EqualFold(name, "default")
}

func lookup(name string) (*tool, error) {
	lower := strings.ToLower(name)
	for _, t := range tools {
		if t.name == lower || slices.Contains(t.aliases, lower) {
			return t, nil
		}
		if newParser, ok := t.modes[lower]; ok {
			inMode := *t
			inMode.newParser = newParser
			return &inMode, nil
		}
	}
	return nil, fmt.Errorf("unknown parser %q: use one of %s, or %s", name, strings.Join(Names(), ", "), None)
}
