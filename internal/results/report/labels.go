package report

import (
	"slices"
	"unicode/utf8"
)

// The page has no script to measure text, so labels are spaced for the least width that the style sheet gives
// each kind of drawing. All are in pixels.
const (
	fifthWidth     = 148
	quarterWidth   = 218
	halfWidth      = 518
	chartWidth     = 360
	wideChartWidth = 700
	// letterWidth is that of a digit in a wide font.
	letterWidth = 7
	labelGap    = 6
)

// touches reports whether two labels, this one on the left, are too close in a drawing of that width.
func (t tick) touches(right tick, width float64) bool {
	letters := utf8.RuneCountInString(t.Label + right.Label)
	return (right.At-t.At)*width/100 < letterWidth*float64(letters)/2+labelGap
}

// fitted keeps the label of every second or third tick, and so on, until none touch. Zero keeps its label.
func (a axis) fitted(width float64) axis {
	zero := max(0, slices.IndexFunc(a.Ticks, func(t tick) bool { return t.Label == "0" }))
	stride := 1
	for labelsTouch(a.Ticks[zero%stride:], stride, width) {
		stride++
	}
	a.Ticks = slices.Clone(a.Ticks)
	for i := range a.Ticks {
		if i%stride != zero%stride {
			a.Ticks[i].Label = ""
		}
	}
	return a
}

func labelsTouch(ticks []tick, stride int, width float64) bool {
	for i := stride; i < len(ticks); i += stride {
		if ticks[i-stride].touches(ticks[i], width) {
			return true
		}
	}
	return false
}

// spaced drops each tick that touches the one before it, or is less than minDistance percent from it.
func spaced(ticks []tick, width, minDistance float64) []tick {
	var kept []tick
	for _, t := range ticks {
		last := len(kept) - 1
		if last < 0 || t.At-kept[last].At >= minDistance && !kept[last].touches(t, width) {
			kept = append(kept, t)
		}
	}
	return kept
}

// shortenLabel keeps the end of a long name, where an image has its tag and a list of sizes its largest.
func shortenLabel(name string) string {
	const longest = 11
	if runes := []rune(name); len(runes) > longest {
		return "…" + string(runes[len(runes)-longest+1:])
	}
	return name
}
