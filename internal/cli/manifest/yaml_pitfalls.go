package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

// valueFields hold values that must reach a pod or a node as they were written.
var valueFields = []string{"matrix", "include", "exclude", "settings", "knobs", "params"}

// changedValues finds unquoted scalars that Kubernetes' YAML reads as something else, such as 1.10, 010 and no.
func changedValues(data []byte, file string) []string {
	var warnings []string
	var walk func(node *yaml.Node, inValues bool)
	walk = func(node *yaml.Node, inValues bool) {
		if read, changed := misread(node); inValues && changed {
			warnings = append(warnings, fmt.Sprintf("%s:%d: YAML reads %s as %s: quote it to keep it as written",
				file, node.Line, node.Value, read))
		}
		for i, child := range node.Content {
			isValue := node.Kind == yaml.MappingNode && i%2 == 1
			walk(child, inValues || (isValue && slices.Contains(valueFields, node.Content[i-1].Value)))
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return warnings
		}
		walk(&document, false)
	}
}

// misread returns the number, boolean or null that an unquoted scalar is read as, and whether that is not its text.
func misread(node *yaml.Node) (string, bool) {
	// The longest word that YAML 1.1 reads as a boolean and YAML 1.2 does not is "yes".
	plainText := node.Tag == "!!str" && len(node.Value) > len("yes")
	if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Value == "" || plainText {
		return "", false
	}
	read, err := kubeyaml.YAMLToJSON([]byte(node.Value))
	const startOfNumberBoolOrNull = "-0123456789tfn"
	if err != nil || !strings.ContainsRune(startOfNumberBoolOrNull, rune(read[0])) {
		return "", false
	}
	text := string(read)
	if number, err := strconv.ParseFloat(text, 64); err == nil && bytes.ContainsAny(read, "eE") {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return text, text != node.Value
}

// checkLostText finds what YAML would drop in silence.
func checkLostText(text []byte) error {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	if err := checkDuplicateKeys(&document); err != nil {
		return err
	}
	return checkNegations(&document, strings.Split(string(text), "\n"), false)
}

// expressionFields hold CEL.
var expressionFields = []string{"when", "constraints", "formula"}

// checkNegations finds an expression that starts with !, which YAML takes for a tag, and removes.
func checkNegations(node *yaml.Node, lines []string, inExpression bool) error {
	if inExpression && node.Kind == yaml.ScalarNode && node.Line <= len(lines) {
		// A lone ! leaves no trace in the node, so the text is looked at.
		line := []rune(lines[node.Line-1])
		if node.Column <= len(line) && line[node.Column-1] == '!' {
			return fmt.Errorf("line %d: YAML drops the ! at the start of an expression: put it in single quotes", node.Line)
		}
	}
	for i, child := range node.Content {
		isValue := node.Kind == yaml.MappingNode && i%2 == 1
		isExpression := isValue && slices.Contains(expressionFields, node.Content[i-1].Value)
		if err := checkNegations(child, lines, inExpression || isExpression); err != nil {
			return err
		}
	}
	return nil
}

// checkDuplicateKeys finds a key that is set twice, which would lose the
// first value. A key may override one that is merged in with <<.
func checkDuplicateKeys(node *yaml.Node) error {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			if seen[child.Value] {
				return fmt.Errorf("line %d: %q is set twice", child.Line, child.Value)
			}
			seen[child.Value] = true
		}
		if err := checkDuplicateKeys(child); err != nil {
			return err
		}
	}
	return nil
}
