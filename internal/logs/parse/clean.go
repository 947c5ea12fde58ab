package parse

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine bounds memory. A longer line is read as several.
const maxLine = 4 << 20

var (
	escapeCode = regexp.MustCompile("\x1b(?:\\[[0-?]*[ -/]*[@-~]|\\][^\a\x1b]*(?:\a|\x1b\\\\)|[()][A-Z0-9])")
	// linePrefix is what kubectl, container runtimes and launchers put before each line.
	linePrefix = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\[pod/[^\] ]+\]`, // kubectl logs --prefix
		`\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: std(?:out|err) F)?`,
		`\[\d\d:\d\d:\d\d(?:\.\d+)?\]`,
		`(?:[A-Z][a-z]{2} ){1,2}[ \d]\d \d\d:\d\d:\d\d(?: \d{4})?`, // ts, iperf3 --timestamps
		`\[\d+,\d+\]<std(?:out|err)>:`,                             // mpirun --tag-output
		`\[(?:rank|default)\d+\]:`,                                 // torchrun
	}, "|") + `) ?`)
)

// eachLine calls visit with each clean line that is not blank. A carriage
// return ends a line too, so that progress lines hide nothing behind them.
func eachLine(r io.Reader, visit func(number int, line string)) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	// number is that of the line just scanned. Only a newline advances it.
	number, next := 0, 1
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		number = next
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			next++
			return i + 1, data[:i], nil
		}
		needsMore := !atEOF && len(data) < maxLine
		if len(data) == 0 || needsMore {
			return 0, nil, nil
		}
		if i := bytes.LastIndexByte(data, '\r'); i >= 0 {
			return i + 1, data[:i], nil
		}
		return len(data), data, nil
	})
	for lines.Scan() {
		for part := range bytes.SplitSeq(lines.Bytes(), []byte("\r")) {
			if line := clean(string(part)); line != "" {
				visit(number, line)
			}
		}
	}
	return lines.Err()
}

// clean removes terminal escape codes, prefixes such as timestamps, and trailing space.
func clean(line string) string {
	if strings.Contains(line, "\x1b") {
		line = escapeCode.ReplaceAllLiteralString(line, "")
	}
	for mayHavePrefix(line) {
		prefix := linePrefix.FindString(line)
		if prefix == "" {
			break
		}
		line = line[len(prefix):]
	}
	return strings.TrimRight(line, " \t")
}

// mayHavePrefix is a cheap test that keeps most lines from the regular expression.
func mayHavePrefix(line string) bool {
	return len(line) > 7 && (line[0] == '[' || startsWithDigit(line) || line[3] == ' ')
}
