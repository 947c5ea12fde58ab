package searchspace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// notation is how the levels of a knob are written for the program or the kernel that reads them.
type notation struct {
	// unit is what the levels count. It is the zero unit for a knob that was written without any.
	unit unit
	// suffix follows each level of a range of times, unless that is a node setting.
	suffix string
}

// unitsInNames are the words by which the kernel's settings state their units. Its kilobyte has 1024 bytes.
var unitsInNames = map[string]unit{
	"ns": units["ns"], "nsec": units["ns"], "nsecs": units["ns"],
	"us": units["us"], "usec": units["us"], "usecs": units["us"],
	"ms": units["ms"], "msec": units["ms"], "msecs": units["ms"], "millisecs": units["ms"],
	"sec": units["s"], "secs": units["s"], "seconds": units["s"],
	"centisecs": {name: "centiseconds", dimension: timeDimension, factor: decimal.New(1, -2)},
	"bytes":     units["B"], "kb": units["KiB"], "kbytes": units["KiB"], "mb": units["MiB"],
}

// IsNodeSetting reports whether a knob is named like a setting of a node.
func IsNodeSetting(name string) bool {
	_, err := settings.Locate(name)
	return err == nil
}

// unitInName returns the unit that the name of a node setting ends in, or the zero unit.
func unitInName(name string) unit {
	// The name of a rate, such as icmp_msgs_per_sec, ends in a time too.
	if !IsNodeSetting(name) || strings.Contains(name, "_per_sec") {
		return unit{}
	}
	return unitsInNames[name[strings.LastIndex(name, "_")+1:]]
}

// notationOf chooses the one unit for all the values of a knob. It passes over those that are no amounts.
func notationOf(name string, values []v1alpha1.Text) (notation, error) {
	var amounts []amount
	for _, value := range values {
		if a, err := parseAmount(value); err == nil && a.hasUnit() {
			amounts = append(amounts, a)
		}
	}
	if len(amounts) == 0 {
		return notation{}, nil
	}
	written := amounts[0].unit
	stated := unitInName(name)
	switch {
	case slices.ContainsFunc(amounts, func(a amount) bool { return a.unit.dimension != written.dimension }):
		return notation{}, errors.New("sizes and times cannot be mixed")
	case stated.dimension == written.dimension:
		return notation{unit: stated}, nil
	case stated.dimension != dimensionless:
		return notation{}, fmt.Errorf("the setting counts %s, and %s cannot be converted to that", stated.name, written.name)
	case written.dimension == sizeDimension:
		return notation{unit: units["B"]}, checkCountsBytes(name, written)
	case IsNodeSetting(name):
		return notation{}, fmt.Errorf("the kernel takes a bare number, and the setting's name does not state its unit, "+
			"so %s cannot be converted: write the number that the setting takes", written.name)
	}
	common := commonTimeUnit(amounts)
	return notation{unit: common, suffix: common.name}, nil
}

// countsPages matches the settings that look like sizes, and count pages or sectors.
var countsPages = regexp.MustCompile(`^sysctl\.(net\.ipv4\.(tcp|udp)_mem|net\.sctp\.sctp_mem|kernel\.shmall)$|` +
	`^sys(ctl|fs)\..*(pages|sectors)[^./]*$`)

func checkCountsBytes(name string, written unit) error {
	if countsPages.MatchString(name) {
		return fmt.Errorf("the setting counts pages or sectors, so %s cannot be converted: write a bare number", written.name)
	}
	return nil
}

// commonTimeUnit returns the smallest unit that was written, at most seconds, or a smaller one
// if that avoids fractions.
func commonTimeUnit(times []amount) unit {
	for _, name := range []string{"s", "ms", "us"} {
		tooLarge := func(a amount) bool {
			_, whole := a.in(units[name])
			return !whole || a.unit.factor.LessThan(units[name].factor)
		}
		if !slices.ContainsFunc(times, tooLarge) {
			return units[name]
		}
	}
	return units["ns"]
}

// bare returns an amount as a number of the notation's unit.
func (n notation) bare(value v1alpha1.Text) (v1alpha1.Text, error) {
	if value == "" {
		return "", nil
	}
	a, err := parseAmount(value)
	switch {
	case err != nil:
		return "", err
	case !a.hasUnit() && n.suffix != "" && !a.number.IsZero():
		return "", fmt.Errorf("%s needs a unit, as the knob's other times have one", value)
	case !a.hasUnit():
		return value, nil
	}
	if err := a.checkUnambiguous(); err != nil {
		return "", err
	}
	number, whole := a.in(n.unit)
	if !whole {
		return "", fmt.Errorf("%s is not a whole number of %s", value, n.unit.name)
	}
	return v1alpha1.Text(number.String()), nil
}

// bareRange returns the knob with its min, max, step and default as bare numbers.
func bareRange(spec v1alpha1.Knob) (v1alpha1.Knob, notation, error) {
	n, err := notationOf(spec.Name, []v1alpha1.Text{spec.Min, spec.Max, spec.Step, spec.Default})
	if err != nil {
		return spec, n, err
	}
	var errs []error
	convert := func(field string, value v1alpha1.Text) v1alpha1.Text {
		number, err := n.bare(value)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", field, err))
		}
		return number
	}
	spec.Min = convert("min", spec.Min)
	spec.Max = convert("max", spec.Max)
	spec.Step = convert("step", spec.Step)
	spec.Default = convert("default", spec.Default)
	return spec, n, errors.Join(errs...)
}

var (
	// hexadecimalMask matches a mask of CPUs that looks like a number of bytes.
	hexadecimalMask = regexp.MustCompile(`^\d+B$`)
	// readBySysfs matches a size that some files there take as it is, in powers of 1024.
	readBySysfs = regexp.MustCompile(`^\d+[kKMGT]B?$`)
)

// bareList returns a node setting with bare numbers for the sizes and times among its values,
// also within a value of several numbers. Any other knob keeps its spelling.
func bareList(spec v1alpha1.Knob) (v1alpha1.Knob, notation, error) {
	if !IsNodeSetting(spec.Name) {
		return spec, notation{}, nil
	}
	mayReadSizes := strings.HasPrefix(spec.Name, settings.SysfsPrefix) && unitInName(spec.Name).name == ""
	needsConversion := func(word string) bool {
		readAsItIs := hexadecimalMask.MatchString(word) || mayReadSizes && readBySysfs.MatchString(word)
		return HasUnit(v1alpha1.Text(word)) && !readAsItIs
	}
	values := append(slices.Clone(spec.Values), spec.Default)
	var amounts []v1alpha1.Text
	for _, value := range values {
		for _, word := range wordsOf(value) {
			if needsConversion(word) {
				amounts = append(amounts, v1alpha1.Text(word))
			}
		}
	}
	n, err := notationOf(spec.Name, amounts)
	if err != nil {
		return spec, n, err
	}
	for i, value := range values {
		words := wordsOf(value)
		for j, word := range words {
			if !needsConversion(word) {
				continue
			}
			number, err := n.bare(v1alpha1.Text(word))
			if err != nil {
				return spec, n, err
			}
			words[j] = string(number)
			values[i] = v1alpha1.Text(strings.Join(words, " "))
		}
	}
	spec.Values, spec.Default = values[:len(spec.Values)], values[len(spec.Values)]
	return spec, n, nil
}

// wordsOf splits a value at its spaces, unless it is one amount such as "64 KiB".
func wordsOf(value v1alpha1.Text) []string {
	if HasUnit(value) {
		return []string{string(value)}
	}
	return strings.Fields(string(value))
}

// baseOf returns a value in bytes or seconds, or as it is if the knob has no unit. It is false for other text.
func (n notation) baseOf(value v1alpha1.Text) (decimal.Decimal, bool) {
	a, err := parseAmount(value)
	if !a.hasUnit() {
		a.unit = n.unit
	}
	return a.base(), err == nil
}
