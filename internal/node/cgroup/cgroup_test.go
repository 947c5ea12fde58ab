package cgroup

import (
	"strings"
	"testing"
)

func TestAContainersCgroupGivesItsID(t *testing.T) {
	id := strings.Repeat("0a", 32)
	for group, want := range map[string]bool{
		"pod/" + id:                           true,
		"pod/cri-containerd-" + id + ".scope": true,
		"pod/crio-" + id + ".scope":           true,
		"pod/crio-conmon-" + id + ".scope":    false,
	} {
		if got := ContainerID(group); (got == id) != want {
			t.Errorf("%s gives %q", group, got)
		}
	}
}
