package searchspace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const maxExpressionLength = 512

// expression is compiled CEL, in which each reference to a knob or a metric has become a variable of its own.
type expression struct {
	text    string
	program cel.Program
	// references are by the names of those variables.
	references map[string]reference
	// knobs are the indexes of those that it reads.
	knobs []int
}

// reference is knobs.x, has(knobs.x) or metrics.x.
type reference struct {
	// metric is empty for a knob.
	metric string
	knob   int
	// values has the variable's value at each level of the knob. It is nil where that is not known.
	values []ref.Val
}

// compiler rewrites one expression.
type compiler struct {
	expression
	space []Knob
	// isFormula allows metrics. Those are in base units, so times are then plain numbers too.
	isFormula bool
	// hasSize and hasTime tell which literals the text has.
	hasSize, hasTime bool
	variables        []cel.EnvOption
	errs             []error
}

func compile(text string, knobs []Knob, result *cel.Type) (*expression, error) {
	if len(text) > maxExpressionLength {
		return nil, fmt.Errorf("it is longer than %d characters", maxExpressionLength)
	}
	c := &compiler{space: knobs, isFormula: result == cel.DoubleType}
	c.expression = expression{text: text, references: map[string]reference{}}
	environment, err := language()
	if err != nil {
		return nil, err
	}
	parsed, issues := environment.Parse(token.ReplaceAllStringFunc(text, c.rewriteAmount))
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	ast.PreOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(c.rewrite))
	if len(c.errs) > 0 {
		return nil, c.errs[0]
	}
	if environment, err = environment.Extend(c.variables...); err != nil {
		return nil, err
	}
	checked, issues := environment.Check(parsed)
	if issues.Err() != nil {
		return nil, c.explain(issues.Errors()[0].Message)
	}
	if !checked.OutputType().IsExactType(result) {
		return nil, fmt.Errorf("it must give %s, and gives %s", describeType(result), describeType(checked.OutputType()))
	}
	c.program, err = environment.Program(checked, cel.EvalOptions(cel.OptOptimize))
	return &c.expression, err
}

// token matches numbers with their units. It matches strings, names and
// hexadecimal numbers too, only so that the digits in them are passed over.
var token = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|[\pL_]\w*|0[xX]\w+|\.?\d[\d.]*\pL*`)

// rewriteAmount turns a size into bytes, and a time into seconds.
func (c *compiler) rewriteAmount(text string) string {
	a, err := parseAmount(v1alpha1.Text(text))
	if err != nil || !a.hasUnit() {
		return text
	}
	if err := a.checkUnambiguous(); err != nil {
		c.errs = append(c.errs, err)
	}
	number := strconv.FormatFloat(a.base().InexactFloat64(), 'e', -1, 64)
	c.hasSize = c.hasSize || a.unit.dimension == sizeDimension
	c.hasTime = c.hasTime || a.unit.dimension == timeDimension
	if a.unit.dimension == timeDimension && !c.isFormula {
		return secondsFunction + "(" + number + ")"
	}
	return number
}

var nodes = ast.NewExprFactory()

// rewrite makes each number a double, and each reference a variable.
func (c *compiler) rewrite(e ast.Expr) {
	if n, isInteger := e.AsLiteral().(types.Int); isInteger {
		e.SetKindCase(nodes.NewLiteral(e.ID(), types.Double(n)))
	}
	if name, ok := memberOf(e, "metrics"); ok && c.isFormula {
		c.declare(e, "metrics."+name, cel.DoubleType, reference{metric: name})
	}
	if j, ok := c.knobIn(e); ok {
		c.declareKnob(e, j)
	}
	if e.Kind() != ast.CallKind {
		return
	}
	args := e.AsCall().Args()
	switch function := e.AsCall().FunctionName(); {
	case function == operators.Has && len(args) == 1:
		c.declarePresence(e, args[0])
	case function == operators.Equals || function == operators.NotEquals:
		c.matchChoice(args[0], args[1])
		c.matchChoice(args[1], args[0])
	case function == operators.In && args[1].Kind() == ast.ListKind:
		for _, element := range args[1].AsList().Elements() {
			c.matchChoice(args[0], element)
		}
	}
}

// memberOf returns x for object.x and for object["x"].
func memberOf(e ast.Expr, object string) (name string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName(), e.AsSelect().Operand().AsIdent() == object
	}
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.Index {
		return "", false
	}
	args := e.AsCall().Args()
	key, isString := args[1].AsLiteral().(types.String)
	return string(key), isString && key != "" && args[0].AsIdent() == object
}

// knobIn returns the index of the knob that e refers to. It notes an error for one that does not exist.
func (c *compiler) knobIn(e ast.Expr) (j int, ok bool) {
	name, ok := memberOf(e, "knobs")
	if !ok {
		return 0, false
	}
	j = slices.IndexFunc(c.space, func(k Knob) bool { return k.Name == name })
	if j >= 0 {
		return j, true
	}
	names := lo.Map(c.space, func(k Knob, _ int) string { return k.Name })
	hint := fmt.Sprintf("the knobs are %q", names)
	if longer, found := lo.Find(names, func(other string) bool {
		return strings.HasPrefix(other, name+".") || strings.HasPrefix(other, name+"-")
	}); found {
		hint = fmt.Sprintf("a name with dots or dashes is read like knobs[%q]", longer)
	}
	c.errs = append(c.errs, fmt.Errorf("no knob is named %q: %.400s", name, hint))
	return 0, false
}

func (c *compiler) declare(e ast.Expr, variable string, t *cel.Type, r reference) {
	e.SetKindCase(nodes.NewIdent(e.ID(), variable))
	c.variables = append(c.variables, cel.Variable(variable, t))
	c.references[variable] = r
	if r.metric == "" && !slices.Contains(c.knobs, r.knob) {
		c.knobs = append(c.knobs, r.knob)
	}
}

func (c *compiler) declareKnob(e ast.Expr, j int) {
	k := c.space[j]
	stated := unitInName(k.Name)
	countsKilobytes := stated.dimension == sizeDimension && stated.name != "B" && k.dimension == dimensionless
	countsTime := stated.dimension == timeDimension && k.dimension == dimensionless
	if countsKilobytes && c.hasSize || countsTime && c.hasTime {
		c.errs = append(c.errs, fmt.Errorf("%s is a bare number of %s: write units in both the knob and the expression, "+
			"or in neither", k.Name, stated.name))
	}
	c.declare(e, fmt.Sprint("knob ", j), c.typeOf(k), reference{knob: j, values: k.values()})
}

func (c *compiler) declarePresence(call, argument ast.Expr) {
	j, ok := c.knobIn(argument)
	if !ok {
		return
	}
	values := lo.Map(c.space[j].values(), func(value ref.Val, _ int) ref.Val { return types.Bool(value != nil) })
	c.declare(call, fmt.Sprint("has knob ", j), cel.BoolType, reference{knob: j, values: values})
}

// matchChoice lets a knob of text be compared with a bare 1 or true, as YAML lists those.
// It also catches a misspelt choice.
func (c *compiler) matchChoice(knob, literal ast.Expr) {
	j, ok := c.knobIn(knob)
	if !ok || c.space[j].isNumber() || literal.Kind() != ast.LiteralKind {
		return
	}
	k := c.space[j]
	text := fmt.Sprint(literal.AsLiteral().Value())
	literal.SetKindCase(nodes.NewLiteral(literal.ID(), types.String(text)))
	if !slices.Contains(k.values(), ref.Val(types.String(text))) {
		c.errs = append(c.errs, fmt.Errorf("%q is not one of the values of %s", text, k.Name))
	}
}

func (c *compiler) typeOf(k Knob) *cel.Type {
	switch {
	case !k.isNumber():
		return cel.StringType
	case k.dimension == timeDimension && !c.isFormula:
		return timeType
	}
	return cel.DoubleType
}

// explain adds to the type checker's message what the user needs to mend the expression.
func (c *compiler) explain(message string) error {
	if name, found := strings.CutPrefix(message, "undeclared reference to "); found {
		name, _, _ = strings.Cut(name, " ")
		return fmt.Errorf(`%s is unknown: read a knob as knobs.NAME or knobs["NAME"], and quote text`, name)
	}
	parts := []string{strings.ReplaceAll(message, "double", "number")}
	for _, j := range c.knobs {
		parts = append(parts, c.space[j].Name+" is "+describeType(c.typeOf(c.space[j])))
	}
	return errors.New(strings.Join(parts, "; "))
}

func describeType(t *cel.Type) string {
	switch {
	case t.IsExactType(cel.BoolType):
		return "true or false"
	case t.IsExactType(cel.DoubleType):
		return "a number"
	case t.IsExactType(cel.StringType):
		return "text"
	}
	return "a " + t.String()
}

func (k Knob) isNumber() bool { return k.Ordered || k.Numeric }

// values returns each level as expressions see it. That of a default is nil if it
// is not stated, or is a word where the other levels are numbers.
func (k Knob) values() []ref.Val {
	values := make([]ref.Val, len(k.Levels))
	for i, level := range k.Levels {
		base, isAmount := k.notation.baseOf(level.Value)
		switch {
		case k.isNumber() && isAmount && (k.Ordered || level.Position != NoPosition):
			values[i] = types.Double(base.InexactFloat64())
		case !k.isNumber() && level.Value != "":
			values[i] = types.String(level.Value)
		}
	}
	return values
}

// errUnknown is that of an expression whose result depends on a knob that has no value.
var errUnknown = errors.New("it reads a knob that is not set and has no default")

// inputs gives an expression its variables.
type inputs struct {
	references map[string]reference
	levels     []int
	metrics    map[string]float64
}

func (in *inputs) Parent() cel.Activation { return nil }

func (in *inputs) ResolveName(name string) (any, bool) {
	r, ok := in.references[name]
	switch {
	case !ok:
		return nil, false
	case r.metric != "":
		return types.Double(in.metrics[r.metric]), true
	case r.values[in.levels[r.knob]] == nil:
		return types.WrapErr(errUnknown), true
	}
	return r.values[in.levels[r.knob]], true
}

func (e *expression) evaluate(levels []int, metrics map[string]float64) (ref.Val, error) {
	value, _, err := e.program.Eval(&inputs{references: e.references, levels: levels, metrics: metrics})
	return value, err
}
