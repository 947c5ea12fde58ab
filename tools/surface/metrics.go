package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	metricConstructor = regexp.MustCompile(`\.New(Counter|Gauge|Histogram|Summary)(Vec|Func)?$`)
	valueType         = regexp.MustCompile(`^prometheus\.(Counter|Gauge|Untyped)Value$`)
)

// metricsOf lists the Prometheus metrics that the product's source declares, in whichever
// package. A scrape would not do: it shows a metric with labels only once that has a value.
func metricsOf(source string) (items, error) {
	packages := map[string][]*ast.File{}
	parseFile := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		packages[filepath.Dir(path)] = append(packages[filepath.Dir(path)], file)
		return err
	}
	for _, dir := range []string{"cmd", "internal", "pkg"} {
		if err := filepath.WalkDir(filepath.Join(source, dir), parseFile); err != nil {
			return nil, err
		}
	}
	found := items{}
	for dir, files := range packages {
		if err := newGoPackage(files).addMetrics(found); err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
	return found, nil
}

// goPackage is what metricsOf needs of one package's syntax.
type goPackage struct {
	calls []*ast.CallExpr
	// values has the initial value of each variable and constant, by name.
	values map[string]ast.Expr
}

func newGoPackage(files []*ast.File) *goPackage {
	p := &goPackage{values: map[string]ast.Expr{}}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				p.calls = append(p.calls, node)
			case *ast.ValueSpec:
				for i, value := range node.Values {
					p.values[node.Names[i].Name] = value
				}
			}
		}
	}
	return p
}

func (p *goPackage) addMetrics(found items) error {
	for _, call := range p.calls {
		function := types.ExprString(call.Fun)
		constructor := metricConstructor.FindStringSubmatch(function)
		var kind string
		var name, labels ast.Expr
		switch {
		case function == "prometheus.NewDesc":
			kind = p.typeOfDesc(call)
			name = call.Args[0]
			labels = call.Args[2]
		case constructor != nil && len(call.Args) > 0:
			kind = constructor[1]
			name = nameInOptions(call.Args[0])
			if constructor[2] == "Vec" {
				labels = call.Args[1]
			}
		default:
			continue
		}
		nameParts, err := p.evaluate(name)
		if err != nil {
			return err
		}
		labelNames, err := p.evaluate(labels)
		if err != nil {
			return err
		}
		slices.Sort(labelNames)
		found["metric "+strings.Join(nameParts, "_")] = fmt.Sprintf("%s with labels %v", strings.ToLower(kind), labelNames)
	}
	return nil
}

// nameInOptions returns the parts of the name in a literal such as prometheus.CounterOpts{…}, as a list.
func nameInOptions(options ast.Expr) ast.Expr {
	literal, isLiteral := options.(*ast.CompositeLit)
	if !isLiteral {
		return options
	}
	parts := &ast.CompositeLit{}
	for _, key := range []string{"Namespace", "Subsystem", "Name"} {
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(field.Key) == key {
				parts.Elts = append(parts.Elts, field.Value)
			}
		}
	}
	return parts
}

// typeOfDesc returns the value type that is passed along with a Desc, as to MustNewConstMetric.
// For a Desc that goes through a helper, it returns the types that the package passes with unknown Descs.
func (p *goPackage) typeOfDesc(desc *ast.CallExpr) string {
	direct := map[string]bool{}
	throughHelper := map[string]bool{}
	for _, call := range p.calls {
		if len(call.Args) < 2 {
			continue
		}
		match := valueType.FindStringSubmatch(types.ExprString(call.Args[1]))
		if match == nil {
			continue
		}
		switch p.values[types.ExprString(call.Args[0])] {
		case desc:
			direct[match[1]] = true
		case nil:
			throughHelper[match[1]] = true
		}
	}
	if len(direct) == 0 {
		direct = throughHelper
	}
	if len(direct) == 0 {
		return "never collected,"
	}
	return strings.Join(slices.Sorted(maps.Keys(direct)), " or ")
}

// evaluate returns the strings in an expression that is a string or a list of them.
func (p *goPackage) evaluate(expression ast.Expr) ([]string, error) {
	switch e := expression.(type) {
	case nil:
		return nil, nil
	case *ast.BasicLit:
		text, err := strconv.Unquote(e.Value)
		return []string{text}, err
	case *ast.Ident:
		if value, known := p.values[e.Name]; known || e.Name == "nil" {
			return p.evaluate(value)
		}
	case *ast.CompositeLit:
		return p.evaluateAll(e.Elts)
	case *ast.CallExpr:
		if slices.Contains([]string{"append", "slices.Concat", "slices.Clone"}, types.ExprString(e.Fun)) {
			return p.evaluateAll(e.Args)
		}
	case *ast.SliceExpr:
		list, err := p.evaluate(e.X)
		if err != nil {
			return nil, err
		}
		length, err := strconv.Atoi(types.ExprString(e.High))
		if err == nil && e.Low == nil {
			return list[:length], nil
		}
	}
	return nil, fmt.Errorf("cannot evaluate %s: write a metric's name and labels as literals or constants",
		types.ExprString(expression))
}

func (p *goPackage) evaluateAll(expressions []ast.Expr) ([]string, error) {
	var all []string
	for _, expression := range expressions {
		values, err := p.evaluate(expression)
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	return all, nil
}
