package template

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// The functions that instrument calls.
const (
	stepFunction   = "quietbenchStep"
	valueFunction  = "quietbenchValue"
	quotedFunction = "quietbenchQuoted"
)

// lineIndex has the offset of each line break.
type lineIndex []int

func newLineIndex(text string) lineIndex {
	var index lineIndex
	for offset, r := range text {
		if r == '\n' {
			index = append(index, offset)
		}
	}
	return index
}

func (index lineIndex) lineOf(node parse.Node) int {
	before, _ := slices.BinarySearch(index, int(node.Position()))
	return before + 1
}

// instrument rewrites a template's syntax tree. It calls stepFunction before each node, also
// in an empty loop, and sends what actions print through valueFunction.
func instrument(list *parse.ListNode, lines lineIndex) {
	if list == nil {
		return
	}
	nodes := []parse.Node{stepAt(list, lines)}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			capture(node.Pipe)
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		}
		if branch != nil {
			instrument(branch.List, lines)
			instrument(branch.ElseList, lines)
		}
		nodes = append(nodes, stepAt(node, lines), node)
	}
	list.Nodes = nodes
}

// stepAt returns an action that calls stepFunction with the node's line.
func stepAt(node parse.Node, lines lineIndex) parse.Node {
	pos := node.Position()
	line := lines.lineOf(node)
	number := &parse.NumberNode{
		NodeType: parse.NodeNumber, Pos: pos, IsInt: true, Int64: int64(line), Text: strconv.Itoa(line),
	}
	commands := []*parse.CommandNode{call(pos, stepFunction, number)}
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: pos, Cmds: commands}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: pos, Pipe: pipe}
}

func call(pos parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(pos)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: append([]parse.Node{name}, args...)}
}

// capture makes a pipeline print a placeholder in place of its value.
func capture(pipe *parse.PipeNode) {
	if len(pipe.Decl) > 0 || usesToYAML(pipe) {
		return
	}
	last := len(pipe.Cmds) - 1
	final := pipe.Cmds[last]
	function := functionOf(final)
	switch function {
	case "quote", "squote":
		// The quotes are YAML's if the value stands alone, and a shell's if it does not.
		quoter := &parse.StringNode{
			NodeType: parse.NodeString, Pos: final.Pos, Quoted: strconv.Quote(function), Text: function,
		}
		pipe.Cmds[last] = call(final.Pos, quotedFunction, append([]parse.Node{quoter}, final.Args[1:]...)...)
	case "indent", "nindent":
		// The indentation is the placeholder's, not part of the value.
		if last > 0 {
			pipe.Cmds = slices.Insert(pipe.Cmds, last, call(pipe.Pos, valueFunction))
		} else if end := len(final.Args) - 1; end > 1 {
			pipe.Cmds = []*parse.CommandNode{
				call(pipe.Pos, valueFunction, final.Args[end]),
				call(final.Pos, function, final.Args[1:end]...),
			}
		}
	default:
		pipe.Cmds = append(pipe.Cmds, call(pipe.Pos, valueFunction))
	}
}

func functionOf(command *parse.CommandNode) string {
	if identifier, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}

// usesToYAML reports whether the pipeline prints what toYaml gave, at most indented or trimmed.
// Anything else that is done to it makes it a value again.
func usesToYAML(pipe *parse.PipeNode) bool {
	for _, command := range slices.Backward(pipe.Cmds) {
		switch functionOf(command) {
		case "toYaml":
			return true
		case "indent", "nindent", "trim", "":
			if inner, ok := command.Args[len(command.Args)-1].(*parse.PipeNode); ok {
				return usesToYAML(inner)
			}
		default:
			return false
		}
	}
	return false
}
