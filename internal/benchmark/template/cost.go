package template

import (
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// costEstimates predict, in bytes, the work of the functions whose output can be far larger than their
// arguments. The keys are the functions' names in lower case, and each estimate takes the call's arguments.
var costEstimates = map[string]func([]reflect.Value) float64{
	"repeat":  func(a []reflect.Value) float64 { return number(a[0]) * length(a[1]) },
	"indent":  indentCost,
	"nindent": indentCost,
	"until":   func(a []reflect.Value) float64 { return itemBytes * number(a[0]) },
	"untilstep": func(a []reflect.Value) float64 {
		return rangeCost(a[0].Int(), a[1].Int(), a[2].Int())
	},
	"seq": sequenceCost,
	"replace": func(a []reflect.Value) float64 {
		return float64(strings.Count(a[2].String(), a[0].String())) * length(a[1])
	},
	"regexreplaceall":        regexCost,
	"regexreplaceallliteral": regexCost,
	"regexmatch":             regexCost,
	"regexfind":              regexCost,
	"regexfindall":           regexCost,
	"regexsplit":             regexCost,
	"wrapwith":               func(a []reflect.Value) float64 { return length(a[1]) * length(a[2]) },
	"join":                   func(a []reflect.Value) float64 { return length(a[0]) * items(a[1]) },
	"uniq":                   func(a []reflect.Value) float64 { return 4 * items(a[0]) * items(a[0]) },
	"without":                func(a []reflect.Value) float64 { return 4 * items(a[0]) * items(a[1]) },
	"printf":                 printfCost,
}

func number(v reflect.Value) float64 { return math.Abs(float64(v.Int())) }

func length(v reflect.Value) float64 { return float64(v.Len() + 1) }

func items(v reflect.Value) float64 { return float64(sizeOf(v, maxOutputBytes, 0) / itemBytes) }

func indentCost(a []reflect.Value) float64 {
	return number(a[0]) * float64(strings.Count(a[1].String(), "\n")+1)
}

// rangeCost is the size of a list of numbers. It is infinite if counting would overflow, and so never end.
func rangeCost(start, stop, step int64) float64 {
	from, to := float64(start), float64(stop)
	stride := math.Abs(float64(step))
	if math.Abs(to)+stride > 1<<62 {
		return math.Inf(1)
	}
	return itemBytes * math.Abs(to-from) / max(stride, 1)
}

func sequenceCost(a []reflect.Value) float64 {
	switch args := a[0]; args.Len() {
	case 1:
		return rangeCost(1, args.Index(0).Int(), 1)
	case 2:
		return rangeCost(args.Index(0).Int(), args.Index(1).Int(), 1)
	case 3:
		return rangeCost(args.Index(0).Int(), args.Index(2).Int(), args.Index(1).Int())
	}
	return 0
}

func regexCost(a []reflect.Value) float64 {
	work := length(a[0]) * length(a[1])
	if strings.Contains(a[0].String(), "{") {
		// A counted repetition is compiled as that many copies.
		work *= 100
	}
	if len(a) > 2 && a[2].Kind() == reflect.String {
		work += length(a[1]) * length(a[2])
	}
	return work
}

var formatWidth = regexp.MustCompile(`\d+|\*`)

func printfCost(a []reflect.Value) float64 {
	const widest = 1e6
	format := a[0].String()
	// An indexed verb can print one argument many times.
	work := float64(strings.Count(format, "%[")) * itemBytes * items(a[1])
	for verb := range strings.SplitSeq(format[max(0, strings.Index(format, "%")):], "%") {
		flags, _, _ := strings.Cut(verb, " ")
		for _, width := range formatWidth.FindAllString(flags[:min(len(flags), 32)], 3) {
			digits, err := strconv.ParseFloat(width, 64)
			if err != nil {
				digits = widest
			}
			// A width applies to each item of a list.
			work += min(digits, widest) * max(1, items(a[1])/4)
		}
	}
	return work
}
