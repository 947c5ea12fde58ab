package tunedconf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const maxLines = 5000

type entry struct{ key, value string }

// section keeps its entries in the order in which they were last set.
type section struct {
	name    string
	entries []entry
}

// findSection returns the section of that name, or nil.
func findSection(sections []*section, name string) *section {
	for _, s := range sections {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (s *section) get(key string) string {
	if i := slices.IndexFunc(s.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return s.entries[i].value
	}
	return ""
}

// take removes an entry and returns its value.
func (s *section) take(key string) string {
	value := s.get(key)
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.key == key })
	return value
}

func (s *section) put(e entry) {
	s.take(e.key)
	s.entries = append(s.entries, e)
}

var comment = regexp.MustCompile(`^\s*;.*|(^|\s)#.*`)

// parse reads TuneD's dialect of INI. Errors count lines from firstLine.
func parse(text string, firstLine int) ([]*section, error) {
	lines := strings.Split(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text), "\n")
	if len(text) > MaxBytes || len(lines) > maxLines {
		return nil, fmt.Errorf("the file is longer than %d bytes or %d lines", MaxBytes, maxLines)
	}
	var sections []*section
	var current *section
	for number, raw := range lines {
		line := strings.TrimSpace(comment.ReplaceAllString(raw, ""))
		key, value, isEntry := strings.Cut(line, "=")
		indented := strings.IndexAny(raw, " \t") == 0
		switch {
		case line == "":
		case line[0] == '[' && line[len(line)-1] == ']':
			name := strings.TrimSpace(line[1 : len(line)-1])
			current = findSection(sections, name)
			if current == nil {
				current = &section{name: name}
				sections = append(sections, current)
			}
		case current != nil && (isEntry || line[0] == '-'):
			current.put(entry{key: strings.TrimSpace(key), value: unquote(strings.TrimSpace(value))})
		case current != nil && len(current.entries) > 0 && indented:
			current.entries[len(current.entries)-1].value += "\n" + line
		default:
			return nil, fmt.Errorf("line %d: %.80q is neither a [section] nor key=value in one", firstLine+number, line)
		}
	}
	return sections, nil
}

func unquote(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(value) >= 2 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}

func splitList(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(",; \t\n", r) })
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "true", "t", "yes", "y"}, strings.ToLower(value))
}
