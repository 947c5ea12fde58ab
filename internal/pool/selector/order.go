package selector

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/version"
)

// order is a way to compare two values, named for error messages.
type order string

const (
	integers   order = "integers"
	quantities order = "quantities"
	versions   order = "versions"
)

// compare returns -1, 0 or 1, and false if either value is not of this kind.
func (o order) compare(a, b string) (int, bool) {
	switch o {
	case integers:
		x, errX := strconv.ParseInt(a, 10, 64)
		y, errY := strconv.ParseInt(b, 10, 64)
		return cmp.Compare(x, y), errX == nil && errY == nil
	case quantities:
		x, okX := parseQuantity(a)
		y, okY := parseQuantity(b)
		return x.Cmp(y), okX && okY
	default:
		x := parseVersion(a)
		y := parseVersion(b)
		switch {
		case x == nil || y == nil:
			return 0, false
		case x.LessThan(y):
			return -1, true
		case y.LessThan(x):
			return 1, true
		}
		return 0, true
	}
}

// hugeExponent finds quantities such as 1e999999999, whose digits would fill the memory.
var hugeExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

func parseQuantity(text string) (resource.Quantity, bool) {
	if strings.ContainsAny(text, "eE") && hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	return quantity, err == nil
}

// parseVersion reads the leading numbers of 6, v1.34.3, 5.15.0-91-generic or containerd://1.7.2.
func parseVersion(text string) *version.Version {
	if _, rest, ok := strings.Cut(text, "://"); ok {
		text = rest
	}
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	parsed, _ := version.ParseGeneric(text)
	return parsed
}
