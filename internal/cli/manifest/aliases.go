package manifest

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"
)

var errTooManyAliases = fmt.Errorf("with its YAML aliases written out, it is larger than %d bytes", MaxBytes)

// aliasBytes returns about how many bytes a document's aliases stand for, without
// expanding them. It stops counting once that is more than MaxBytes.
func aliasBytes(text []byte) (int, error) {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return 0, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return 0, err
	}
	total := 0
	// An anchor comes before its aliases, so its size is known by then.
	anchors := map[*yaml.Node]int{}
	var sizeOf func(node *yaml.Node) int
	sizeOf = func(node *yaml.Node) int {
		if node.Kind == yaml.AliasNode {
			total = min(total+anchors[node.Alias], MaxBytes+1)
			return anchors[node.Alias]
		}
		size := len(node.Value) + len(", ")
		for _, child := range node.Content {
			size = min(size+sizeOf(child), MaxBytes+1)
		}
		if node.Anchor != "" {
			anchors[node] = size
		}
		return size
	}
	sizeOf(&document)
	return total, nil
}
