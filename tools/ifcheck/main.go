// Command ifcheck reports each statement that hides in the header of an if or a
// switch. A header may only set up what the condition then tests.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"slices"
)

func main() {
	files := token.NewFileSet()
	exitCode := 0
	for _, path := range os.Args[1:] {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for _, statement := range hiddenStatements(file) {
			fmt.Printf("%s: move this statement to a line of its own\n", files.Position(statement.Pos()))
			exitCode = 1
		}
	}
	os.Exit(exitCode)
}

func hiddenStatements(file *ast.File) []ast.Stmt {
	var hidden []ast.Stmt
	for node := range ast.Preorder(file) {
		var header ast.Stmt
		var conditions []ast.Expr
		switch node := node.(type) {
		case *ast.IfStmt:
			header, conditions = node.Init, []ast.Expr{node.Cond}
		case *ast.SwitchStmt:
			header, conditions = node.Init, conditionsOf(node)
		}
		if header != nil && !setsUp(header, conditions) {
			hidden = append(hidden, header)
		}
	}
	return hidden
}

func conditionsOf(statement *ast.SwitchStmt) []ast.Expr {
	if statement.Tag != nil {
		return []ast.Expr{statement.Tag}
	}
	var conditions []ast.Expr
	for _, clause := range statement.Body.List {
		conditions = append(conditions, clause.(*ast.CaseClause).List...)
	}
	return conditions
}

// setsUp accepts a declaration that a condition uses, and the assignment of an error that it tests.
func setsUp(header ast.Stmt, conditions []ast.Expr) bool {
	assignment, ok := header.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) > 1 {
		return false
	}
	return slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
		name := types.ExprString(target)
		mayBeSet := assignment.Tok == token.DEFINE || name == "err"
		return mayBeSet && mentions(conditions, name)
	})
}

func mentions(conditions []ast.Expr, name string) bool {
	for _, condition := range conditions {
		for node := range ast.Preorder(condition) {
			if identifier, ok := node.(*ast.Ident); ok && identifier.Name == name {
				return true
			}
		}
	}
	return false
}
