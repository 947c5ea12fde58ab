package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

func testRestore(n node) {
	n.test("knobs", testKnobs)
	n.test("side-effects", testSideEffects)
	n.test("rounded", testRounded)
	for _, name := range []string{"throughput-performance", "latency-performance", "network-latency"} {
		n.test(name, func(n node) { testTuned(n, name) })
	}
}

// under is a short run under a profile. It uses the node's network, so that the agent sets all sysctls on the node.
func under(profile string) workload {
	return workload{script: "sleep 2", profile: profile, hostNetwork: true}
}

// wantSettings checks what the agent read back after the run.
func (n node) wantSettings(record v1alpha1.NodeRecord, want v1alpha1.Settings) {
	n.Helper()
	for name, value := range want {
		if record.Settings[name] != value {
			n.Errorf("%s is recorded as %q, want %q", name, record.Settings[name], value)
		}
	}
}

func testKnobs(n node) {
	before := n.tuneByHand()
	settings := v1alpha1.Settings{}
	for _, knob := range exampleKnobs(n) {
		settings[knob.Name] = otherValue(n, knob, before)
	}
	record := n.succeed(under(n.createProfile(settings)))
	n.wantSettings(record, settings)
	n.wantRestored(before)
}

func exampleKnobs(n node) (knobs []v1alpha1.Knob) {
	files, _ := filepath.Glob(stack.InCheckout(n.t, "examples/search-spaces/*.yaml")) // The pattern is valid.
	for _, file := range files {
		manifest, err := os.ReadFile(file)
		n.Must(err)
		var space v1alpha1.SearchSpace
		n.Must(yaml.UnmarshalStrict(manifest, &space))
		knobs = append(knobs, space.Spec.Knobs...)
	}
	if len(knobs) == 0 {
		n.Fatal("the examples have no knobs")
	}
	return knobs
}

// otherValue returns one of a knob's values that the node does not have.
func otherValue(n node, knob v1alpha1.Knob, settings snapshot) v1alpha1.Text {
	current, found := settings[fileOf(knob.Name)]
	if !found {
		n.Fatalf("the snapshot has no file for %s", knob.Name)
	}
	values := knob.Values
	if len(values) == 0 {
		values = []v1alpha1.Text{knob.Max, knob.Min}
	}
	other := slices.IndexFunc(values, func(value v1alpha1.Text) bool { return string(value) != current })
	return values[other]
}

func fileOf(setting string) string {
	switch setting {
	case "vm.transparent_hugepages":
		return "/sys/kernel/mm/transparent_hugepage/enabled"
	case "vm.transparent_hugepage.defrag":
		return "/sys/kernel/mm/transparent_hugepage/defrag"
	}
	return "/proc/sys/" + strings.ReplaceAll(strings.TrimPrefix(setting, "sysctl."), ".", "/")
}

// Each of these settings makes the kernel change other files too.
func testSideEffects(n node) {
	before := n.tuneByHand()
	settings := v1alpha1.Settings{
		"sysfs./sys/block/vda/queue/scheduler":   "bfq",
		"vm.transparent_hugepages":               "never",
		"sysctl.net.ipv4.tcp_congestion_control": "bbr",
	}
	record := n.succeed(under(n.createProfile(settings)))
	n.wantSettings(record, settings)
	n.wantRestored(before)
}

// The kernel rounds the read-ahead down to whole pages.
func testRounded(n node) {
	const readAhead = "sysfs./sys/block/vda/queue/read_ahead_kb"
	before := n.tuneByHand()
	record := n.succeed(under(n.createProfile(v1alpha1.Settings{readAhead: "130"})))
	n.wantSettings(record, v1alpha1.Settings{readAhead: "128"})
	n.wantRestored(before)
}

// Each stock profile sets a governor, and the VM has no cpufreq.
func testTuned(n node, profile string) {
	tuned, err := programs.DebianPackage(n.Context(), "tuned")
	n.Must(err)
	manifest := n.Output("", "import", "tuned", filepath.Join(tuned, "usr/lib/tuned", profile))
	n.Must(n.Apply(n.Context(), []byte(manifest)))
	before := n.tuneByHand()
	record := n.succeed(under(profile))
	n.wantSettings(record, v1alpha1.Settings{"sysctl.vm.swappiness": "10"})
	if !slices.Contains(record.SkippedSettings, "cpu.governor") {
		n.Errorf("the skipped settings are %q, want cpu.governor among them", record.SkippedSettings)
	}
	n.wantRestored(before)
}

// A new network namespace copies the node's TCP buffer sizes, and keeps them.
func testBystander(n node) {
	const (
		setting = "sysctl.net.ipv4.tcp_rmem"
		small   = "4096 8192 8192"
	)
	file := fileOf(setting)
	original := n.snapshot()[file]
	benchmark := n.start(workload{
		script:  fmt.Sprintf(`[ "$(xargs <%s)" = "%s" ]`, file, small),
		profile: n.createProfile(v1alpha1.Settings{setting: small}),
		gated:   true,
	})
	bystander, stop := n.startDaemonSet("exec sleep 3600")
	defer stop()
	n.openGate(benchmark)
	// Starting the bystander may or may not have been enough to disturb the run.
	n.awaitOutcome(benchmark, v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeDisturbed)
	n.awaitRestored()
	output, err := stack.Run(n.t, n.Kubeconfig, "", "kubectl", "exec", bystander, "--", "cat", file)
	n.Must(err)
	seen := strings.Join(strings.Fields(output), " ")
	if seen != original {
		n.Errorf("the bystander has %q, want the node's %q", seen, original)
	}
}
