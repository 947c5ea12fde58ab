package parse

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

var (
	// groupedNumber has commas that can only separate thousands, and decimalComma one that cannot.
	groupedNumber = regexp.MustCompile(`^[+-]?\d{1,3}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})$`)
	decimalComma  = regexp.MustCompile(`^[+-]?(?:(?:0|\d{4,}|\d{1,3}(?:\.\d{3})+),\d+|\d+,(?:\d\d?|\d{4,}))$`)
	// eitherComma is such as 46,993.
	eitherComma = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	// shortList is such as the CPUs 0,1.
	shortList   = regexp.MustCompile(`^\d\d?,\d$`)
	otherGroups = regexp.MustCompile(`^[+-]?\d{1,3}(?:[_'’\x{a0}\x{202f}]\d{3})+(?:\.\d+)?$`)
	otherMarks  = strings.NewReplacer("_", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")

	digitsBefore = regexp.MustCompile(`(?:\d+[,._'’\x{a0}\x{202f}])*\d+([,._'’\x{a0}\x{202f}])$`)
	digitsAfter  = regexp.MustCompile(`^(?:,\d+|[_'’\x{a0}\x{202f}]\d{3})+(?:\.\d+)?`)
)

// commaUse is what numbers have shown their commas to mean.
type commaUse struct{ thousands, decimal bool }

func (u *commaUse) note(number string) {
	if strings.Contains(number, ",") {
		u.thousands = u.thousands || groupedNumber.MatchString(number)
		u.decimal = u.decimal || decimalComma.MatchString(number)
	}
}

func (u *commaUse) noteLine(line string) {
	if !strings.Contains(line, ",") {
		return
	}
	for field := range strings.FieldsSeq(line) {
		if !startsWithDigit(field) {
			continue
		}
		number := strings.TrimRight(field, "%,.;)nuµms")
		if !shortList.MatchString(field) {
			u.note(number)
		}
	}
}

// plainNumber writes a number without separators and with a decimal point. The comma in 46,993 separates
// thousands unless other numbers show otherwise.
func plainNumber(text string, inMatches, inLog commaUse) (string, error) {
	isEither := eitherComma.MatchString(text)
	switch {
	case otherGroups.MatchString(text):
		return otherMarks.Replace(text), nil
	case decimalComma.MatchString(text), isEither && inMatches.decimal && !inMatches.thousands:
		return strings.NewReplacer(".", "", ",", ".").Replace(text), nil
	case isEither && (inMatches.decimal || inLog.decimal && !inMatches.thousands):
		return "", fmt.Errorf("%q may have a decimal comma, as other numbers in the log do: run with LC_ALL=C", text)
	case isEither, groupedNumber.MatchString(text):
		return strings.ReplaceAll(text, ",", ""), nil
	}
	return text, nil
}

// wholeNumber widens line[start:end] over separators with digits beyond them. It stops at a separator that one of
// the regex's literals has, as in a regex for a column of CSV.
func wholeNumber(line string, start, end int, literals []string) string {
	text := line[start:end]
	if text == "" {
		return text
	}
	before := digitsBefore.FindStringSubmatch(line[max(0, start-maxText):start])
	if before != nil && startsWithDigit(text) {
		isMeant := slices.ContainsFunc(literals, func(l string) bool { return strings.HasSuffix(l, before[1]) })
		if !isMeant {
			text = before[0] + text
		}
	}
	after := digitsAfter.FindString(line[end:])
	// No separator follows a decimal point.
	if after != "" && startsWithDigit(line[end-1:]) && !strings.Contains(text, ".") {
		if !slices.ContainsFunc(literals, startsWith(after[:1])) {
			text += after
		}
	}
	return text
}

// literalsOf returns the fixed texts of a valid regex, but for those in its first group.
func literalsOf(regex string) []string {
	var literals []string
	var visit func(node *syntax.Regexp)
	visit = func(node *syntax.Regexp) {
		if node.Op == syntax.OpCapture && node.Cap == 1 {
			return
		}
		if node.Op == syntax.OpLiteral {
			literals = append(literals, string(node.Rune))
		}
		for _, child := range node.Sub {
			visit(child)
		}
	}
	if tree, err := syntax.Parse(regex, syntax.Perl); err == nil {
		visit(tree)
	}
	return literals
}
