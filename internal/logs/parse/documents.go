package parse

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
)

const maxDocument = 16 << 20

var (
	errDocumentCutOff   = errors.New("the run was cut off: its JSON never closes")
	errDocumentTooLarge = errors.New("the JSON is larger than 16 MiB: print fewer intervals, or text")

	opensDocument = startsWith("[{", "[ {", `{ "`)
	// notFinite is how C++ and Python write numbers that JSON lacks.
	notFinite = regexp.MustCompile(`(":\s*)-?(?:NaN|Infinity)\b`)
	// jsonLine tells a document's lines from messages that land between them.
	jsonLine = regexp.MustCompile(`^(?:["{}\],]|\[(?:$|[\[\]{"])|\[?(?:-?\d[\d.eE+-]*|true|false|null)(?:$|,|\],?$))`)
)

// documents finds JSON documents among other lines.
type documents struct {
	// text is the open document so far, and depth the number of its open brackets.
	text  []byte
	depth int
	// inMessage is set if other text comes before the document in its first line.
	inMessage bool
}

// documentVisitor gets a document, or the start of one and why there is no more.
type documentVisitor func(text []byte, incomplete error)

func (d *documents) line(line string, visit documentVisitor) {
	if d.depth > 0 && line[0] == '{' && !d.expectsValue() {
		d.abandon(errDocumentCutOff, visit)
	}
	if d.depth == 0 {
		start := documentStart(line)
		d.inMessage = len(start) < len(line)
		line = start
	} else if !jsonLine.MatchString(line) {
		return
	}
	if len(d.text)+len(line) > maxDocument {
		d.abandon(errDocumentTooLarge, visit)
		return
	}
	d.text = append(d.text, line[:d.scan(line)]...)
	if d.depth == 0 && len(d.text) > 0 {
		visit(d.text, nil)
		d.text = d.text[:0]
	}
}

// expectsValue reports whether a value can come next in the open document.
func (d *documents) expectsValue() bool { return bytes.ContainsAny(d.text[len(d.text)-1:], "[,:") }

// documentStart returns the part of a line that opens a document, if any does.
func documentStart(line string) string {
	if line == "{" || line == "[" || opensDocument(line) {
		return line
	}
	if i := strings.Index(line, `{"`); i >= 0 {
		return line[i:]
	}
	return ""
}

// scan follows the brackets of a line, and returns how much of it is the document's.
func (d *documents) scan(line string) int {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			d.depth++
		case c == '}' || c == ']':
			d.depth--
			if d.depth == 0 || startsMessage(line[i+1:]) {
				return i + 1
			}
		}
	}
	return len(line)
}

// startsMessage reports whether the text after a closing bracket is no JSON, as when stderr is written to in mid-line.
func startsMessage(rest string) bool { return rest != "" && !strings.ContainsAny(rest[:1], ",]} \t") }

// abandon ends the open document, if there is one, and passes it on as incomplete.
func (d *documents) abandon(why error, visit documentVisitor) {
	if d.depth > 0 {
		visit(d.text, why)
	}
	d.text = d.text[:0]
	d.depth = 0
}

// withNulls puts null in place of NaN and Infinity.
func withNulls(text []byte) []byte { return notFinite.ReplaceAll(text, []byte("${1}null")) }

func hasKey(text []byte, key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) }
