package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// inDirWith changes to a new directory that has these files.
func inDirWith(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTuneCommand(t *testing.T) {
	inDirWith(t, map[string]string{
		"space.yaml": `{apiVersion: quietbench.dev/v1alpha1, kind: SearchSpace, metadata: {name: s},
  spec: {knobs: [{name: mode, values: [slow, fast, broken], default: slow}, {name: idle, min: "0.1", max: 0.5, step: 0.1, default: "0.1"}]}}`,
		"measure": `echo chatter; case $(cat) in *fast*) echo 20;; *broken*) exit 1;; *) echo 10;; esac`,
	})
	for _, c := range []resultCase{
		{"tune --space space.yaml --trials 16 -o json -- sh measure", 0, "\"best\": {\n    \"mode\": \"fast\"\n  },\n  \"improved\": true"},
		{"tune --space space.yaml --trials 16 sh -e measure", 0, "what matters, most first: mode=fast"},
		{"tune --space space.yaml --trials 16 --minimize -o json -- sh measure", 0, "\"best\": {},\n  \"improved\": false"},
		{"tune --space space.yaml --trials 2 -- echo NaN", 1, `"NaN", is not a number`},
		{"tune --space space.yaml --trials 1 --timeout 10ms -- sleep 60", 1, "took longer than 10ms"},
		{"tune --space space.yaml -- ./missing", 1, "no such file"},
		{"tune --space space.yaml --trials 0 -- true", 1, "--trials must be"},
	} {
		c.check(t, "")
	}
}

func TestImportTunedCommand(t *testing.T) {
	inDirWith(t, map[string]string{
		"etc/Base/tuned.conf": "[main]\ninclude=Base\n[disk]\nreadahead=4096\n",
		"lib/Base/tuned.conf": "[sysctl]\nvm.swappiness=10\n",
		"sysctl.d/1.conf":     "vm.swappiness=1",
		"sysctl.d/2.conf":     "vm.swappiness=2",
	})
	for _, c := range []resultCase{
		{"import tuned etc/Base --profile-dir lib", 0, "name: base\nspec:\n  optional:\n  - sysctl.vm.swappiness\n  settings:\n    sysctl.vm.swappiness: \"10\"\nbase: left out [disk] readahead"},
		{"import tuned Base --profile-dir lib", 0, "swappiness"},
		{"import tuned sysctl.d", 0, `sysctl.vm.swappiness: "2"`},
		{"import tuned missing", 1, "no such file"},
	} {
		c.check(t, "")
	}
}

func TestBestIsExportedOnlyIfConfirmed(t *testing.T) {
	saved := func(limit float64, tuned ...float64) string {
		candidate := resultstest.With(resultstest.Trials("profile=auto-tuned", "profile=default", tuned...), func(t *v1alpha1.Trial) {
			node := v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.vm.swappiness": "10", "cpu.governor": "performance"}}
			t.Spec.Purpose, t.Spec.Knobs = v1alpha1.PurposeConfirm, v1alpha1.Settings{"sysctl.vm.swappiness": "10", "threads": "4"}
			t.Spec.Candidate = &v1alpha1.Candidate{
				Matter: []string{"threads", "sysctl.vm.swappiness"}, Node: node,
				Limits: []v1alpha1.Limit{{Metric: v1alpha1.MetricSelector{Name: "latency"}, Min: &limit}},
			}
		})
		data, err := json.Marshal(results.FromTrials("tcp", slices.Concat(candidate, resultstest.Trials("profile=default", "profile=default", 10, 10, 10, 10, 10))))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for _, c := range []resultCase{
		{"results -f - --best", 0, "kind: TuningProfile"},
		{"results -f - --best", 0, "left out the workload's parameter threads=4"},
		{"results -f - --best -o sysctl", 0, "left out cpu.governor=performance"},
		{"results -f - --best -o tuned", 0, "[sysctl]\nvm.swappiness=10\n"},
		{"results -f - --best -o openshift", 0, "include=openshift-node"},
		{"results -f - --best --only-matter -o json", 1, "--only-matter needs --best"},
		{"results -f - -o sysctl", 1, "need --best"},
	} {
		c.check(t, saved(0, 20, 20.1, 20.2, 19.9, 19.8))
	}
	resultCase{"results -f - --best", 1, "not shown to be better"}.check(t, saved(0, 9, 11, 10, 12, 8))
	resultCase{"results -f - --best", 1, "more pairs would prove it: set spec.tuning.pairs to"}.check(t, saved(0, 9.5, 11, 10.4, 12, 10))
	resultCase{"results -f - --best", 1, "what matters, most first: threads=4"}.check(t, saved(0, 9.5, 11, 10.4, 12, 10))
	resultCase{"results -f - --best", 1, "breaks the limit on latency"}.check(t, saved(0.08, 20, 20.1, 20.2, 19.9, 19.8))
	resultCase{"results -f - --best -o json", 0, "kept the limits in every run"}.check(t, saved(0.15, 5, 5.1, 5.2, 4.9, 4.8))
}

func TestBestOfARelease(t *testing.T) {
	const best = "results -f ../../test/releases/6e41570/state/results/tuning.json --best"
	resultCase{best + " -o params", 0, "in 5 pairs of fresh runs\n# Parameters that are not listed keep their defaults.\nthreads: 2\n"}.check(t, "")
	resultCase{best, 1, "no node setting mattered, so there is nothing to write: for the gain, -o params has threads=2"}.check(t, "")
}
