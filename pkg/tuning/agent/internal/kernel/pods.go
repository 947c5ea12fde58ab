package kernel

import (
	"regexp"
	"slices"

	"github.com/quietbench/quietbench/internal/node/settings"
)

var interfaceSetting = regexp.MustCompile(`^net/[^/]+/(?:conf|neigh)/([^/]+)/`)

// needsPodInterface reports whether a setting is one of an interface that only a pod's network has.
func needsPodInterface(e entry) bool {
	match := interfaceSetting.FindStringSubmatch(e.Path)
	return match != nil && !slices.Contains([]string{"all", "default", "lo"}, match[1])
}

// tryForPods returns the values as a pod will read them. A value that the kernel
// refuses fails here, and not later as a pod that never starts.
func (f files) tryForPods(wanted []entry) ([]entry, error) {
	triable := slices.DeleteFunc(slices.Clone(wanted), needsPodInterface)
	tried, err := f.tryWithAllowedCongestionControl(triable)
	if err != nil {
		return nil, err
	}
	got := slices.Clone(wanted)
	for i, e := range triable {
		got[slices.Index(wanted, e)] = tried[i]
	}
	return got, nil
}

func (f files) tryWithAllowedCongestionControl(wanted []entry) ([]entry, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	got, err := f.tryInNewNamespaces(wanted)
	i := slices.IndexFunc(wanted, func(e entry) bool { return e.location() == settings.CongestionControl })
	if err == nil || i < 0 {
		return got, err
	}
	// A pod may choose only an algorithm that the node allows. The attempt has loaded its module,
	// and the journal has the list as a side effect.
	allowed := entry{Setting: wanted[i].Setting, Tree: settings.Sysctl, Path: settings.AllowedCongestionControl.Pattern}
	allowed, readErr := f.fill(allowed)
	allowed.Value += " " + wanted[i].Value
	if readErr != nil || f.write(allowed) != nil {
		return nil, err
	}
	return f.tryInNewNamespaces(wanted)
}
