package template

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxBytesMoved bounds the arguments and results of all calls together.
	maxBytesMoved = 16 << 20
	// itemBytes is what an item of a list or map costs besides its content.
	itemBytes = 16
	maxDepth  = 100
)

// guard makes a function fail rather than take much time or memory. text/template turns the panics into errors.
func (t *Template) guard(name string, function any) any {
	inner := reflect.ValueOf(function)
	forecast := forecasts[strings.ToLower(strings.TrimPrefix(name, "must"))]
	prints := slices.Contains(printers, name)
	return reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
		t.run.charge(args)
		if forecast != nil && forecast(args) > maxBytesMoved/4 {
			panic(errTooLarge)
		}
		for i, arg := range args {
			if prints && arg.Interface() != nil {
				args[i] = reflect.ValueOf(plainNumbers(arg.Interface()))
			}
		}
		var results []reflect.Value
		if inner.Type().IsVariadic() {
			results = inner.CallSlice(args)
		} else {
			results = inner.Call(args)
		}
		t.run.charge(results[:1])
		return results
	}).Interface()
}

func (r *run) charge(values []reflect.Value) {
	for _, value := range values {
		size := sizeOf(value, maxOutputBytes, 0)
		if size > maxOutputBytes {
			panic(errTooLarge)
		}
		if r.bytesMoved += size; r.bytesMoved > maxBytesMoved {
			panic(fmt.Errorf("the template handles more than %d bytes", maxBytesMoved))
		}
	}
}

// sizeOf counts a value as if it were printed, and stops once it is past the
// limit: a list that holds another twice, forty times over, is small only in memory.
func sizeOf(value reflect.Value, limit, depth int) int {
	if depth > maxDepth {
		return limit + 1
	}
	size := itemBytes
	switch value.Kind() {
	case reflect.Interface:
		return sizeOf(value.Elem(), limit, depth)
	case reflect.String:
		size += value.Len()
	case reflect.Slice:
		for i := 0; i < value.Len() && size <= limit; i++ {
			size += sizeOf(value.Index(i), limit-size, depth+1)
		}
	case reflect.Map:
		for entries := value.MapRange(); size <= limit && entries.Next(); {
			size += sizeOf(entries.Key(), limit, depth) + sizeOf(entries.Value(), limit-size, depth+1)
		}
	}
	return size
}

// forecasts bound the work of the functions that can make much from little, by their lower-case names.
var forecasts = map[string]func([]reflect.Value) float64{
	"repeat":  func(a []reflect.Value) float64 { return number(a[0]) * length(a[1]) },
	"indent":  indentation,
	"nindent": indentation,
	"until":   func(a []reflect.Value) float64 { return itemBytes * number(a[0]) },
	"untilstep": func(a []reflect.Value) float64 {
		return counting(a[0].Int(), a[1].Int(), a[2].Int())
	},
	"seq": sequence,
	"replace": func(a []reflect.Value) float64 {
		return float64(strings.Count(a[2].String(), a[0].String())) * length(a[1])
	},
	"regexreplaceall":        regexWork,
	"regexreplaceallliteral": regexWork,
	"regexmatch":             regexWork,
	"regexfind":              regexWork,
	"regexfindall":           regexWork,
	"regexsplit":             regexWork,
	"wrapwith":               func(a []reflect.Value) float64 { return length(a[1]) * length(a[2]) },
	"join":                   func(a []reflect.Value) float64 { return length(a[0]) * items(a[1]) },
	"uniq":                   func(a []reflect.Value) float64 { return 4 * items(a[0]) * items(a[0]) },
	"without":                func(a []reflect.Value) float64 { return 4 * items(a[0]) * items(a[1]) },
	"printf":                 formatting,
}

func number(v reflect.Value) float64 { return math.Abs(float64(v.Int())) }
func length(v reflect.Value) float64 { return float64(v.Len() + 1) }
func items(v reflect.Value) float64  { return float64(sizeOf(v, maxOutputBytes, 0) / itemBytes) }

func indentation(a []reflect.Value) float64 {
	return number(a[0]) * float64(strings.Count(a[1].String(), "\n")+1)
}

// counting also refuses a count that would overflow, and so never end.
func counting(start, stop, step int64) float64 {
	from, to, by := float64(start), float64(stop), math.Abs(float64(step))
	if math.Abs(to)+by > 1<<62 {
		return math.Inf(1)
	}
	return itemBytes * math.Abs(to-from) / max(by, 1)
}

func sequence(a []reflect.Value) float64 {
	switch args := a[0]; args.Len() {
	case 1:
		return counting(1, args.Index(0).Int(), 1)
	case 2:
		return counting(args.Index(0).Int(), args.Index(1).Int(), 1)
	case 3:
		return counting(args.Index(0).Int(), args.Index(2).Int(), args.Index(1).Int())
	}
	return 0
}

func regexWork(a []reflect.Value) float64 {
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

func formatting(a []reflect.Value) float64 {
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
