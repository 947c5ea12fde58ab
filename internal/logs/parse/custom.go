package parse

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxCustomDocument is lower than maxDocument because JSONPath needs the whole
// document decoded, at many times its size.
const maxCustomDocument = 2 << 20

// customMetric looks for one user-defined number. The last match counts.
type customMetric struct {
	v1alpha1.CustomMetric
	regex *regexp.Regexp
	path  *jsonpath.JSONPath
	// literals are the regex's fixed texts.
	literals []string
	// inMatches and inLog are what the numbers so far say of commas.
	inMatches, inLog commaUse

	// text is the last match, unless err says why there is none.
	text string
	err  error
}

func compileCustom(specs []v1alpha1.CustomMetric) ([]*customMetric, error) {
	var metrics []*customMetric
	for _, spec := range specs {
		c := &customMetric{CustomMetric: spec, err: errors.New("nothing in the log matches")}
		err := c.compile()
		if slices.ContainsFunc(metrics, func(other *customMetric) bool { return other.Name == c.Name }) {
			err = errors.New("the name is used twice")
		}
		if err != nil {
			return nil, fmt.Errorf("custom metric %q: %w", spec.Name, err)
		}
		metrics = append(metrics, c)
	}
	return metrics, nil
}

func (c *customMetric) compile() error {
	switch {
	case c.Name == "":
		return errors.New("the name is missing")
	case (c.Regex == "") == (c.JSONPath == ""):
		return errors.New("set either regex or jsonPath")
	case c.Better != "" && c.Better != v1alpha1.Higher && c.Better != v1alpha1.Lower:
		return fmt.Errorf("better is %q: use higher or lower", c.Better)
	case c.Regex != "":
		return c.compileRegex()
	}
	return c.compileJSONPath()
}

func (c *customMetric) compileRegex() error {
	regex, err := regexp.Compile(c.Regex)
	if err != nil {
		return err
	}
	if regex.NumSubexp() == 0 {
		return errors.New(`the regex needs a group around the number, as in rate: ([\d.]+)`)
	}
	c.regex = regex
	c.literals = literalsOf(c.Regex)
	return nil
}

func (c *customMetric) compileJSONPath() error {
	path := c.JSONPath
	if !strings.HasPrefix(path, "{") {
		if !strings.ContainsAny(path[:1], "$.[") {
			path = "." + path
		}
		path = "{" + path + "}"
	}
	tree, err := jsonpath.Parse(c.Name, path)
	if err != nil {
		return fmt.Errorf("jsonPath: %w", err)
	}
	if len(tree.Root.Nodes) != 1 || hasRangeOrUnion(tree.Root) || strings.Count(path, "..") > 1 {
		return errors.New("jsonPath must lead to one value: use no range, no union, and .. at most once")
	}
	c.path = jsonpath.New(c.Name)
	return c.path.Parse(path)
}

// hasRangeOrUnion reports whether a path has a step whose results can grow without bound.
func hasRangeOrUnion(node jsonpath.Node) bool {
	switch node := node.(type) {
	case *jsonpath.ListNode:
		return slices.ContainsFunc(node.Nodes, hasRangeOrUnion)
	case *jsonpath.FilterNode:
		return hasRangeOrUnion(node.Left) || hasRangeOrUnion(node.Right)
	}
	return node.Type() == jsonpath.NodeUnion || node.Type() == jsonpath.NodeIdentifier
}

func (c *customMetric) line(line string) {
	if c.regex == nil {
		return
	}
	c.inLog.noteLine(line)
	match := c.regex.FindStringSubmatchIndex(line)
	if match == nil {
		return
	}
	// A group that took no part in the match is at -1.
	start, end := max(0, match[2]), max(0, match[3])
	c.found(line[start:end])
	if whole := wholeNumber(line, start, end, c.literals); whole != c.text {
		c.err = fmt.Errorf(`the group takes only %q of %q: write it as ([\d,.]+), or put the separator in the regex`,
			shorten(c.text), shorten(whole))
	}
}

func (c *customMetric) document(text []byte, incomplete error) {
	if c.path == nil {
		return
	}
	if len(text) > maxCustomDocument {
		incomplete = errors.New("a JSON document is larger than 2 MiB: use a regex")
	}
	if incomplete != nil {
		c.err = incomplete
		return
	}
	var document any
	if json.Unmarshal(text, &document) != nil {
		return
	}
	// Other documents than the one that is meant lack the path.
	found, err := c.path.FindResults(document)
	if err != nil {
		return
	}
	switch values := slices.Concat(found...); len(values) {
	case 0:
	case 1:
		c.found(fmt.Sprint(values[0]))
	default:
		c.err = fmt.Errorf("the path finds %d values: it must find one", len(values))
	}
}

func (c *customMetric) found(text string) {
	c.text = text
	c.err = nil
	c.inMatches.note(strings.TrimSpace(text))
}

func (c *customMetric) result() (v1alpha1.Metric, error) {
	if c.err != nil {
		return v1alpha1.Metric{}, c.err
	}
	text, err := plainNumber(strings.TrimSpace(c.text), c.inMatches, c.inLog)
	if err != nil {
		return v1alpha1.Metric{}, err
	}
	metric := ReadMetric(c.Name, text, c.Unit)
	if !finite(metric.Value) {
		return v1alpha1.Metric{}, fmt.Errorf("%q is not a finite number", shorten(c.text))
	}
	metric.Better = cmp.Or(c.Better, metric.Better)
	return metric, nil
}
