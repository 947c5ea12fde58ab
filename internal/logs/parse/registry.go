package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// tools is the registry. To add a tool, write its file and list it here.
var tools = []*tool{
	codaitTool, coremarkTool, fioTool, fmtrainTool, fmworkTool, glooTool, goTestTool, gromacsTool,
	hyperfineTool, iperf3Tool, linpackTool, megatronTool, mlperfTool, ncclTool, osuTool, pgbenchTool,
	redisTool, streamTool, stressNGTool, sysbenchTool, timeTool, tpccTool, wrkTool,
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
	// rank is 1 for a program that wraps others.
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

// streaming is embedded by parsers that keep nothing for the end.
type streaming struct{}

func (streaming) end(*output) {}

func (t *tool) whyEmpty() string {
	return cmp.Or(t.emptyHint, "the run failed, was cut off or never started")
}

// Names lists the parsers, without their aliases.
func Names() []string {
	var names []string
	for _, t := range tools {
		names = append(names, t.name)
	}
	return names
}

// isNone also accepts cpe-operator's name for the parser that reads nothing.
func isNone(name string) bool {
	return strings.EqualFold(name, None) || strings.EqualFold(name, "default")
}

func lookup(name string) (*tool, error) {
	lower := strings.ToLower(name)
	for _, t := range tools {
		if t.name == lower || slices.Contains(t.aliases, lower) {
			return t, nil
		}
	}
	return nil, fmt.Errorf("unknown parser %q: use one of %s, or %s", name, strings.Join(Names(), ", "), None)
}

// startsWith returns a test for any of the prefixes.
func startsWith(prefixes ...string) func(string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(line, p) })
	}
}

// contains returns a test for any of the parts.
func contains(parts ...string) func(string) bool {
	return func(line string) bool {
		return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(line, p) })
	}
}

// jobAborted accepts what MPI launchers, shells and Python print when a process dies.
var jobAborted = contains("MPI_ABORT was invoked", "BAD TERMINATION OF ONE OF", "exited on signal",
	"Primary job  terminated normally, but", "exited with non-zero status", "An error occurred in MPI_",
	"Segmentation fault", "terminate called after throwing", "Traceback (most recent call last)")

// keyValue splits a line at the first sep, and trims both sides.
func keyValue(line, sep string) (key, value string) {
	key, value, _ = strings.Cut(line, sep)
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

func firstField(s string) string {
	field, _, _ := strings.Cut(s, " ")
	return field
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

// numericRow returns the fields of a line that starts with a whole number and
// has another number after it, or nil.
func numericRow(line string) []string {
	if !startsWithDigit(line) {
		return nil
	}
	fields := strings.Fields(line)
	if len(fields) < 2 || strings.Trim(fields[0], "0123456789") != "" || !startsWithDigit(fields[1]) {
		return nil
	}
	return fields
}
