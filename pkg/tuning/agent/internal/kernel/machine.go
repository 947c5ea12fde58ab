package kernel

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Machine describes the CPU as it is set now.
func (t *Tuner) Machine() v1alpha1.Machine {
	policies, _ := t.files.current("cpu.governor") // Most virtual machines have none.
	var governors []string
	for _, policy := range policies {
		governors = append(governors, policy.Value)
	}
	slices.Sort(governors)
	return v1alpha1.Machine{CPUModel: t.cpuModel, Governor: strings.Join(slices.Compact(governors), ", ")}
}

// cpuModel is empty on architectures whose kernel does not name the processor.
func cpuModel(procDir string) string {
	info, _ := os.ReadFile(filepath.Join(procDir, "cpuinfo"))
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
