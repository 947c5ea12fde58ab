package searchspace

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// describeLevels puts the default in brackets.
func describeLevels(k Knob) string {
	var values []string
	for _, level := range k.Levels {
		values = append(values, string(level.Value))
	}
	values[k.Default] = "[" + values[k.Default] + "]"
	return strings.Join(values, ", ")
}

func TestSizesAndTimes(t *testing.T) {
	for text, want := range map[string]string{
		`name: p, min: 64KiB, max: 128 KiB, step: 64Ki, default: 1.5Gi`:    "[1610612736], 65536, 131072",
		`name: p, min: 0, max: 1s, step: 500ms, default: 0.5s`:             "0ms, [500ms], 1000ms",
		`name: p, min: 0.5s, max: 1.5s, step: 1s, default: 0.5s`:           "[500ms], 1500ms",
		`name: p, min: 1min, max: 2min, step: 1min, default: 1h`:           "[3600s], 60s, 120s",
		`name: sysctl.vm.dirty_expire_centisecs, min: 1s, max: 1.01s`:      "[], 100, 101",
		`name: sysctl.kernel.a_ns, values: [1ms, 5us], default: 7000`:      "5000, [7000], 1000000",
		`name: sysctl.vm.min_free_kbytes, min: 1Mi, max: 2Mi, step: 1Mi`:   "[], 1024, 2048",
		`name: sysctl.net.core.rmem_max, values: [1Mi, 64Ki]`:              "[], 65536, 1048576",
		`name: sysctl.net.ipv4.tcp_rmem, values: [4Ki 128Ki 6Mi, 1  2  3]`: "[], 4096 131072 6291456, 1  2  3",
		`name: sysfs./sys/class/net/a/queues/rx-0/rps_cpus, values: [1B]`:  "[], 1B",
		`name: sysctl.net.core.rps_default_mask, values: [1B]`:             "[], 1B",
		`name: sysfs./sys/block/zram0/disksize, values: [512MB]`:           "[], 512MB",
		`name: p, values: ["1.10", "1.2"], default: "1.1"`:                 "[1.1], 1.10, 1.2",
		`name: sysfs./sys/block/zram0/mem_limit, values: [1G, 64M]`:        "[], 64M, 1G",
	} {
		var spec v1alpha1.Knob
		if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
			t.Fatal(err)
		}
		k, err := parse(spec)
		if err != nil || describeLevels(k) != want {
			t.Fatalf("%s: got %v and %v, want %s", text, k.Levels, err, want)
		}
		for i, level := range k.Levels {
			if i != k.Default && !Allows(spec, level.Value) {
				t.Errorf("%s does not allow %s", text, level.Value)
			}
		}
	}
}

func TestNoUnitIsGuessed(t *testing.T) {
	for text, want := range map[string]string{
		`name: p, min: 1, max: 5ms`:                                   "min: 1 needs a unit",
		`name: p, min: 1Ki, max: 5ms`:                                 "cannot be mixed",
		`name: p, min: 1m, max: 5m`:                                   "a time such as 5ms or 2min",
		`name: p, min: 1K, max: 1Mi`:                                  "1K is ambiguous",
		`name: sysctl.net.core.busy_poll, min: 0, max: 50us`:          "does not state its unit",
		`name: sysctl.net.core.busy_poll, values: [50us]`:             "does not state its unit",
		`name: sysctl.net.ipv4.icmp_msgs_per_sec, values: [1s]`:       "does not state its unit",
		`name: sysctl.net.ipv4.tcp_mem, values: [1Gi 2Gi 3Gi]`:        "counts pages",
		`name: sysctl.vm.dirty_expire_centisecs, min: 5ms, max: 1s`:   "not a whole number of centiseconds",
		`name: sysctl.vm.dirty_expire_centisecs, min: 1Ki, max: 64Ki`: "the setting counts centiseconds",
	} {
		if _, err := parseYAML(t, "[{"+text+"}]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAListOfNumbersHasAnOrder(t *testing.T) {
	for _, c := range []struct {
		text, want string
		numeric    bool
	}{
		{`values: [100, 1, 10, 2]`, "[], 1, 2, 10, 100", true},
		{`values: [10, 1], default: 5`, "1, [5], 10", true},
		{`values: [10, 1], default: auto`, "[auto], 1, 10", true},
		{`values: [1Mi, 64Ki, 512], default: 64Ki`, "512, [64Ki], 1Mi", true},
		{`values: [1s, 0, 5ms], default: -1`, "[-1], 0, 5ms, 1s", true},
		{`values: [1s, 5]`, "[], 1s, 5", false},
		{`values: [2, 1, auto]`, "[], 2, 1, auto", false},
		{`values: ["1.10", "1.1"]`, "[], 1.10, 1.1", false},
	} {
		k := mustParse(t, "[{name: p, "+c.text+"}]")[0]
		if got := describeLevels(k); got != c.want || k.Numeric != c.numeric || k.Levels[len(k.Levels)-1].Position != 1 {
			t.Errorf("%s: got %s in %+v, want %s", c.text, got, k, c.want)
		}
	}
}
