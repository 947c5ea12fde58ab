package searchspace

import (
	"errors"
	"math"
	"strconv"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/env"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// secondsFunction makes a time of a number. A literal such as 5ms is rewritten to a call of it.
const secondsFunction = "seconds"

// timeType keeps a time from being compared with a bare number, whose unit nobody knows.
// Only the type checker sees it: the value of a time is a number of seconds.
var timeType = cel.OpaqueType("time")

// language is CEL with one kind of number, and without loops, so that an expression's length bounds its cost.
var language = sync.OnceValues(func() (*cel.Env, error) {
	standard := &env.LibrarySubset{DisableMacros: true}
	for _, name := range []string{
		operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional, operators.Negate,
		operators.Equals, operators.NotEquals, operators.In,
		operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
		overloads.Contains, overloads.StartsWith, overloads.EndsWith,
	} {
		standard.IncludeFunctions = append(standard.IncludeFunctions, env.NewFunction(name))
	}
	number := cel.DoubleType
	numbers := signature{number, number, number}
	times := signature{timeType, timeType, timeType}
	options := []cel.EnvOption{
		cel.StdLib(cel.StdLibSubset(standard)),
		cel.HomogeneousAggregateLiterals(),
		cel.Function(secondsFunction, cel.Overload(secondsFunction, []*cel.Type{number}, timeType),
			cel.SingletonUnaryBinding(func(n ref.Val) ref.Val { return n })),
		arithmetic(operators.Add, func(a, b float64) float64 { return a + b }, numbers, times),
		arithmetic(operators.Subtract, func(a, b float64) float64 { return a - b }, numbers, times),
		arithmetic(operators.Multiply, func(a, b float64) float64 { return a * b },
			numbers, signature{timeType, number, timeType}, signature{number, timeType, timeType}),
		arithmetic(operators.Divide, func(a, b float64) float64 { return a / b },
			numbers, signature{timeType, number, timeType}, signature{timeType, timeType, number}),
		arithmetic(operators.Modulo, math.Mod, numbers, times),
		arithmetic("min", math.Min, numbers, times),
		arithmetic("max", math.Max, numbers, times),
		arithmetic("pow", math.Pow, numbers),
	}
	for _, name := range []string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals} {
		options = append(options, cel.Function(name, signature{timeType, timeType, cel.BoolType}.overload(name)))
	}
	return cel.NewCustomEnv(options...)
})

var errDivision = errors.New("it divides by zero")

type signature struct{ left, right, result *cel.Type }

func (s signature) overload(name string) cel.FunctionOpt {
	return cel.Overload(name+s.left.String()+s.right.String(), []*cel.Type{s.left, s.right}, s.result)
}

// arithmetic declares a function of two numbers, which fails rather than give infinity or NaN.
func arithmetic(name string, apply func(a, b float64) float64, signatures ...signature) cel.EnvOption {
	var options []cel.FunctionOpt
	for _, s := range signatures {
		options = append(options, s.overload(name))
	}
	divides := name == operators.Divide || name == operators.Modulo
	binding := cel.SingletonBinaryBinding(func(left, right ref.Val) ref.Val {
		a, _ := left.(types.Double)
		b, _ := right.(types.Double)
		result := apply(float64(a), float64(b))
		switch {
		case divides && b == 0:
			return types.WrapErr(errDivision)
		case math.IsNaN(result) || math.IsInf(result, 0):
			return types.NewErr("its result is not a finite number")
		}
		return types.Double(rounded(result))
	})
	return cel.Function(name, append(options, binding)...)
}

// rounded keeps 0.1 + 0.2 at 0.3.
func rounded(x float64) float64 {
	if x == math.Trunc(x) {
		return x
	}
	var buffer [32]byte
	x, _ = strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'g', 14, 64)), 64)
	return x
}
