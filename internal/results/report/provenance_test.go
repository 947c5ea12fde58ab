package report

import (
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestOnlySettingsThatWereReadBackAreShownSo(t *testing.T) {
	for want, node := range map[string]v1alpha1.NodeRecord{
		"as found":                         {},
		"as read back\na=2":                {Settings: v1alpha1.Settings{"a": "2"}},
		"asked for, and not verified\na=1": {SettingsUnverified: true},
	} {
		var run results.RunRecord
		run.Profile = "fast"
		run.Settings = v1alpha1.Settings{"a": "1"}
		run.Nodes = []v1alpha1.NodeRecord{node}
		if got := profilesOf(&run)[0].Settings; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
