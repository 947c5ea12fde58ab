package settings

// Pair is two sysctls of which only one is in effect: writing either makes the other read 0.
type Pair struct {
	Ratio, Bytes string
}

var pairs = []Pair{
	{Ratio: "sysctl.vm.dirty_ratio", Bytes: "sysctl.vm.dirty_bytes"},
	{Ratio: "sysctl.vm.dirty_background_ratio", Bytes: "sysctl.vm.dirty_background_bytes"},
	{Ratio: "sysctl.vm.overcommit_ratio", Bytes: "sysctl.vm.overcommit_kbytes"},
}

// PairOf returns the pair that a setting belongs to, if any.
func PairOf(name string) (Pair, bool) {
	for _, pair := range pairs {
		if name == pair.Ratio || name == pair.Bytes {
			return pair, true
		}
	}
	return Pair{}, false
}

// Other returns the pair's other setting.
func (p Pair) Other(name string) string {
	if name == p.Ratio {
		return p.Bytes
	}
	return p.Ratio
}
