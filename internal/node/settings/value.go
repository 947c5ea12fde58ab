package settings

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrMissing marks a setting that a machine lacks, or a choice that it does not offer.
var ErrMissing = errors.New("this kernel has no")

var (
	// activeChoice finds the word in effect in "always [madvise] never".
	activeChoice = regexp.MustCompile(`(?:^|\s)[\[(]([^\s\])]+)[\])](?:\s|$)`)
	maskFile     = regexp.MustCompile(`(_cpus|_rxqs|mask|_bitmap|smp_affinity)$`)
)

// Value returns what must be written to a file to make it read as content again.
func (l Location) Value(content string) string {
	if match := activeChoice.FindStringSubmatch(content); match != nil && l.Tree == Sysfs {
		return match[1]
	}
	return strings.TrimSpace(strings.ReplaceAll(content, "\t", " "))
}

// Same reports whether two values mean the same in this file. The kernel prints
// numbers, masks and switches in its own way, whatever was written.
func (l Location) Same(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), l.sameWord)
}

// Rounds reports whether each number in got can be the kernel's rounding of the one in wanted.
func (l Location) Rounds(wanted, got string) bool {
	if maskFile.MatchString(l.Pattern) {
		return false
	}
	return slices.EqualFunc(strings.Fields(wanted), strings.Fields(got), func(a, b string) bool {
		x, aErr := strconv.ParseUint(a, 10, 63)
		y, bErr := strconv.ParseUint(b, 10, 63)
		return a == b || (aErr == nil && bErr == nil && isRounded(x, y))
	})
}

// isRounded tells a rounding from a cut at some limit. The kernel rounds to a multiple of a power of two,
// such as a page, or to a clock tick of up to 10 ms.
func isRounded(wanted, got uint64) bool {
	step := uint64(1) << bits.TrailingZeros64(got)
	if got%10 == 0 {
		step = max(step, 10)
	}
	low := min(wanted, got)
	high := max(wanted, got)
	return high-low < step && high < 2*low
}

func (l Location) sameWord(a, b string) bool {
	if a == b {
		return true
	}
	x, aIsNumber := l.parseNumber(a)
	y, bIsNumber := l.parseNumber(b)
	return aIsNumber && bIsNumber && x.Cmp(y) == 0
}

func (l Location) parseNumber(word string) (*big.Int, bool) {
	switch {
	case maskFile.MatchString(l.Pattern):
		digits := strings.TrimPrefix(strings.ReplaceAll(word, ",", ""), "0x")
		return new(big.Int).SetString(digits, 16)
	case word == "Y":
		return big.NewInt(1), true
	case word == "N":
		return big.NewInt(0), true
	}
	return new(big.Int).SetString(word, 0)
}

// choiceLists maps a file to the one beside it that lists the values it takes.
var choiceLists = map[string]string{
	"scaling_governor":              "scaling_available_governors",
	"energy_performance_preference": "energy_performance_available_preferences",
}

// Choices returns the file that lists the values that this one takes, if there is such a file.
func (l Location) Choices() (Location, bool) {
	dir, file := path.Split(l.Pattern)
	list, ok := choiceLists[file]
	return Location{Tree: l.Tree, Pattern: dir + list}, ok
}

// Resolve turns a wanted value into the one to write, in TuneD's notation: ">N"
// raises current to at least N, "<N" lowers it to at most N, and "a|b", in a
// file that has Choices, is the first that is available.
func (l Location) Resolve(wanted, current string, available []string) (string, error) {
	wanted = strings.TrimSpace(wanted)
	if _, ok := l.Choices(); ok && strings.Contains(wanted, "|") {
		for choice := range strings.SplitSeq(wanted, "|") {
			choice = strings.TrimSpace(choice)
			if len(available) == 0 || slices.Contains(available, choice) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%w %s, only %s", ErrMissing, wanted, strings.Join(available, ", "))
	}
	limit, direction, err := parseLimit(wanted)
	if err != nil || limit == nil {
		return wanted, err
	}
	now, ok := new(big.Int).SetString(current, 10)
	if !ok {
		return "", fmt.Errorf("%s needs one number to compare with, but the value is %q", wanted, current)
	}
	if limit.Cmp(now) == direction {
		return limit.String(), nil
	}
	return current, nil
}

// parseLimit returns a nil limit for a plain value. The direction is 1 for ">" and -1 for "<".
func parseLimit(value string) (limit *big.Int, direction int, err error) {
	switch {
	case strings.HasPrefix(value, ">"):
		direction = 1
	case strings.HasPrefix(value, "<"):
		direction = -1
	default:
		return nil, 0, nil
	}
	limit, ok := new(big.Int).SetString(strings.TrimSpace(value[1:]), 10)
	if !ok {
		return nil, 0, fmt.Errorf("in %q, one whole number must follow %c", value, value[0])
	}
	return limit, direction, nil
}
