package humanize

import "testing"

func TestValue(t *testing.T) {
	for want, got := range map[string]string{
		"19.38 Gbit/s": Value(19376909403, "bit/s"),
		"1 MB":         Value(999999, "bytes"),
		"970 µs":       Value(0.00097, "s"),
		"4645 s":       Value(4645.37, "s"),
		"1.114k/s":     Value(1114.05, "1/s"),
		"-36.64 x":     Value(-36.642, "x"),
		"0":            Value(0, ""),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
