package parse

import (
	"regexp"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z])(?:` + words + `)(?:[^a-z]|$)`)
}

var (
	// wordForWaste is bad at any rate, unlike wordForCost.
	wordForWaste = anyWord(`err(?:or)?s?|fail(?:ure)?s|failed|miss(?:es)?|faults|retries|drop(?:s|ped)|timeouts|` +
		`alloc(?:s|ations?)?`)
	wordForCost = anyWord(`latency|time|duration|elapsed|cycles|instructions|memory|size|gas|loss|cpi|p\d+`)
	wordForGain = anyWord(`throughput|bandwidth|goodput|[qtrf]ps|iops|[kmgt]?flops|speedup|hits?|accuracy|recall|ipc|` +
		`per[_ -]sec(?:ond)?|[a-z]+/s(?:ec)?/[a-z]+`)
	wordForEach = anyWord(`per[_ -](?:op|iter(?:ation)?)`)
	camelHump   = regexp.MustCompile(`([a-z])([A-Z])`)
)

// directionOf goes by a base unit, and by the words of a name that a user chose. It is empty if they show none.
func directionOf(name, unit string) v1alpha1.Direction {
	name = camelHump.ReplaceAllString(name, "$1 $2")
	isGain := wordForGain.MatchString(name)
	isCost := wordForCost.MatchString(name)
	switch {
	case isTime(unit), unit == byteCount, wordForWaste.MatchString(name):
		return v1alpha1.Lower
	case IsKnownUnit(unit), isGain && !isCost:
		return v1alpha1.Higher
	case isGain:
		return ""
	case isCost, strings.HasSuffix(name, "/op"), strings.HasSuffix(name, "/iter"), wordForEach.MatchString(name):
		return v1alpha1.Lower
	}
	return ""
}

// countPrefix finds the multiple in a count such as Melem or Kops.
var countPrefix = regexp.MustCompile(`^([kKMG])(?:elem|ops?|items?|req|msgs?)$`)

var decimalPrefixes = map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}

// inAnyUnit converts a metric whose unit is any thing for each time, such as ops/ms or Melem/s, to a rate.
func inAnyUnit(metric v1alpha1.Metric) v1alpha1.Metric {
	thing, period, _ := strings.Cut(metric.Unit, "/")
	length := units[strings.Replace(period, "second", "sec", 1)]
	if IsKnownUnit(metric.Unit) || length.base != seconds || units[thing].base == seconds {
		return metric
	}
	rate := scale{base: perSecond, factor: 1}
	if size := units[thing]; size.base == byteCount {
		rate = scale{base: bytesPerSecond, factor: size.factor}
	} else if m := countPrefix.FindStringSubmatch(thing); m != nil {
		rate.factor = decimalPrefixes[m[1]]
	}
	rate.factor /= length.factor
	return rate.apply(metric)
}

// apply converts a metric, and gives it the direction of the base unit.
func (s scale) apply(metric v1alpha1.Metric) v1alpha1.Metric {
	metric.Unit = s.base
	metric.Value = s.convert(metric.Value)
	if metric.Resolution != nil {
		metric.Resolution = new(s.convert(*metric.Resolution))
	}
	return withDirection(metric)
}
