package tunedfiles

import (
	"maps"
	"strings"
	"testing"

	"github.com/samber/lo"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	swappiness = "sysctl.vm.swappiness"
	governor   = "cpu.governor"
	gain       = "+750.0%"
)

// confirmed is an improved outcome, on top of the baseline's profile. Knobs with a dot in their name are node settings.
func confirmed(t *testing.T, profile, knobs v1alpha1.Settings, matter ...string) *results.Tuning {
	t.Helper()
	settings := lo.PickBy(knobs, func(name string, _ v1alpha1.Text) bool { return strings.Contains(name, ".") })
	candidate := v1alpha1.Candidate{Matter: matter, Node: v1alpha1.NodeTuning{Settings: lo.Assign(profile, settings)}}
	trials := resultstest.With(resultstest.Closing(knobs, candidate, resultstest.Scaled(8.5, 0.01)), func(t *v1alpha1.Trial) {
		if t.Spec.Variant == resultstest.Untuned {
			t.Spec.Settings = profile
		}
	})
	best, err := results.FromTrials("db", trials).Best("")
	if err != nil {
		t.Fatal(err)
	}
	return best
}

func TestOnlyTheWholeCandidateClaimsTheGain(t *testing.T) {
	node := v1alpha1.Settings{swappiness: "10", governor: "performance"}
	mixed := v1alpha1.Settings{swappiness: "10", "pipeline": "64"}
	for _, tc := range []struct {
		name    string
		best    *results.Tuning
		formats string
		// needs is empty if the file is the whole candidate.
		needs string
	}{
		{"node settings", confirmed(t, nil, node, swappiness), "profile tuned openshift", ""},
		{"a sysctl", confirmed(t, nil, v1alpha1.Settings{swappiness: "10"}), "sysctl", ""},
		{"a parameter", confirmed(t, nil, v1alpha1.Settings{"pipeline": "64"}), "params", ""},
		{"no sysctl", confirmed(t, nil, node, swappiness), "sysctl", "cpu.governor=performance"},
		{"without the parameter", confirmed(t, nil, mixed, "pipeline", swappiness), "profile sysctl tuned openshift", "pipeline=64"},
		{"without the node", confirmed(t, nil, mixed, "pipeline"), "params", "vm.swappiness=10"},
		{"without the profile", confirmed(t, v1alpha1.Settings{governor: "powersave"}, mixed), "sysctl params", "cpu.governor=powersave"},
	} {
		for format := range strings.FieldsSeq(tc.formats) {
			got, err := Export("db", tc.best, ExportOptions{Format: format})
			isWhole := tc.needs == ""
			isRight := strings.Contains(got.Text, gain) == isWhole && strings.Contains(got.Text, "not measured alone") != isWhole
			if err != nil || !isRight || !strings.Contains(got.Text, tc.needs) {
				t.Errorf("%s as %s: %v\n%s", tc.name, format, err, got.Text)
			}
		}
	}
}

func TestIdleSettingsAreNotExported(t *testing.T) {
	knobs := v1alpha1.Settings{swappiness: "10", governor: "performance", "pipeline": "64"}
	for _, tc := range []struct {
		best    *results.Tuning
		options ExportOptions
		want    string
	}{
		{confirmed(t, nil, knobs, "pipeline"), ExportOptions{Format: "profile"}, "no node setting mattered, so there is nothing to write: for the gain, -o params has pipeline=64"},
		{confirmed(t, nil, knobs, "pipeline"), ExportOptions{Format: "sysctl"}, "no node setting mattered"},
		{confirmed(t, knobs, v1alpha1.Settings{"threads": "2"}), ExportOptions{Format: "tuned"}, "-o params has threads=2"},
		{confirmed(t, nil, knobs, governor), ExportOptions{Format: "sysctl"}, "-o profile has cpu.governor=performance"},
		{confirmed(t, nil, knobs, governor), ExportOptions{Format: "params"}, "no parameter of the workload mattered"},
		{confirmed(t, nil, knobs), ExportOptions{Format: "profile", OnlyMatter: true}, "no single knob is shown to matter"},
	} {
		got, err := Export("db", tc.best, tc.options)
		if err == nil || !strings.Contains(err.Error(), tc.want) || got.Text != "" {
			t.Errorf("%+v: got %q and %v, want %q", tc.options, got.Text, err, tc.want)
		}
	}
}

func TestOnlyMatterKeepsTheBaselinesProfile(t *testing.T) {
	knobs := v1alpha1.Settings{swappiness: "10", governor: "performance", "sysctl.vm.dirty_ratio": "5"}
	best := confirmed(t, v1alpha1.Settings{governor: "powersave"}, knobs, swappiness)
	got, err := Export("db", best, ExportOptions{Format: "profile", OnlyMatter: true})
	if err != nil {
		t.Fatal(err)
	}
	var profile v1alpha1.TuningProfile
	err = yaml.UnmarshalStrict([]byte(got.Text), &profile)
	want := v1alpha1.Settings{swappiness: "10", governor: "powersave"}
	if err != nil || !maps.Equal(profile.Spec.Settings, want) || strings.Contains(got.Text, gain) {
		t.Errorf("%v\n%s", err, got.Text)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "a\nextra=1\rextra=2\u0085extra=3\u2028extra: 4"
	params := v1alpha1.Settings{"note": text, "version": "1.10", "n": "no", "big": "9007199254740993"}
	best := confirmed(t, nil, lo.Assign(params, v1alpha1.Settings{swappiness: "10"}))
	for _, format := range []string{"sysctl", "tuned", "openshift"} {
		got, err := Export(text, best, ExportOptions{Format: format})
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.FieldsFuncSeq(got.Text, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028", r) }) {
			if strings.HasPrefix(line, "extra") {
				t.Errorf("%s has the line %q", format, line)
			}
		}
	}
	got, err := Export(text, best, ExportOptions{Format: "params"})
	if err != nil {
		t.Fatal(err)
	}
	var read v1alpha1.Settings
	if err := yaml.UnmarshalStrict([]byte(got.Text), &read); err != nil || !maps.Equal(read, params) {
		t.Errorf("read %q back from\n%s: %v", read, got.Text, err)
	}
}
