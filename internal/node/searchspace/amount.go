package searchspace

import (
	"fmt"
	"regexp"

	"github.com/shopspring/decimal"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxDigits bounds the length and the exponent of a number, whose digits could otherwise fill the memory.
const maxDigits = 40

// dimension is what a unit measures.
type dimension int

const (
	dimensionless dimension = iota
	sizeDimension
	timeDimension
)

// unit is a number of bytes or seconds. Its zero value is that of a bare number.
type unit struct {
	name      string
	dimension dimension
	factor    decimal.Decimal
}

// units has no "m", which could be meant as minutes, milli or mega.
var units = func() map[string]unit {
	units := map[string]unit{}
	define := func(dimension dimension, factor decimal.Decimal, names ...string) {
		for _, name := range names {
			units[name] = unit{name: name, dimension: dimension, factor: factor}
		}
	}
	for prefix, factor := range map[string]int64{
		"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
	} {
		define(sizeDimension, decimal.NewFromInt(factor), prefix, prefix+"B")
	}
	define(sizeDimension, decimal.New(1, 0), "B")
	define(timeDimension, decimal.New(1, -9), "ns")
	define(timeDimension, decimal.New(1, -6), "us", "µs", "μs")
	define(timeDimension, decimal.New(1, -3), "ms")
	define(timeDimension, decimal.New(1, 0), "s")
	define(timeDimension, decimal.New(60, 0), "min")
	define(timeDimension, decimal.New(3600, 0), "h")
	return units
}()

// amount is a number as it was written, perhaps with a unit.
type amount struct {
	number decimal.Decimal
	unit   unit
}

var numberAndUnit = regexp.MustCompile(`^([\d.]{1,20}) ?(\pL+)$`)

func parseAmount(text v1alpha1.Text) (amount, error) {
	var a amount
	digits := string(text)
	if match := numberAndUnit.FindStringSubmatch(digits); match != nil && units[match[2]].name != "" {
		digits, a.unit = match[1], units[match[2]]
	}
	n, err := decimal.NewFromString(digits)
	if err != nil || len(digits) > maxDigits || n.Exponent() < -maxDigits || n.Exponent() > maxDigits {
		return amount{}, fmt.Errorf(
			"%.50q is not a decimal number of at most %d digits, a size such as 64Ki, or a time such as 5ms or 2min",
			text, maxDigits)
	}
	a.number = n
	return a, nil
}

func (a amount) hasUnit() bool { return a.unit.dimension != dimensionless }

// checkUnambiguous refuses K, by which some mean 1024 and others 1000.
func (a amount) checkUnambiguous() error {
	if a.unit.name == "K" || a.unit.name == "KB" {
		return fmt.Errorf("%[1]s%[2]s is ambiguous: write %[1]sKi for 1024s, or %[1]sk for 1000s", a.number, a.unit.name)
	}
	return nil
}

// base returns the amount in whole bytes or in seconds, and a bare number as it is.
func (a amount) base() decimal.Decimal {
	switch a.unit.dimension {
	case sizeDimension:
		return a.number.Mul(a.unit.factor).Ceil()
	case timeDimension:
		return a.number.Mul(a.unit.factor)
	default:
		return a.number
	}
}

// in returns the amount as a number of another unit, and whether that number is whole.
func (a amount) in(other unit) (n decimal.Decimal, whole bool) {
	n, rest := a.base().QuoRem(other.factor, 0)
	return n, rest.IsZero()
}

// HasUnit reports whether the value is a size or a time.
func HasUnit(value v1alpha1.Text) bool {
	a, err := parseAmount(value)
	return err == nil && a.hasUnit()
}
