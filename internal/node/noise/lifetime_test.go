package noise

import (
	"strings"
	"testing"
	"time"
)

func TestAContainerIsTimedBetweenSamples(t *testing.T) {
	sample := func(milliseconds int64, containers ...string) Sample {
		return Sample{Time: time.UnixMilli(milliseconds), Containers: containers}
	}
	a := NewAccumulator(sample(0, "earlier"))
	a.Add(sample(200, "earlier", "main", "sandbox"), true)
	a.AddContainers(sample(1000, "main", "sandbox"))
	a.Add(sample(1400, "sandbox"), true)
	got := a.ContainerTimes()
	if len(got) != 1 || got[0].ID != "main" {
		t.Fatalf("got %+v, want only the container that was seen to start and to end", got)
	}
	if length := got[0].End.Sub(got[0].Start.Time); length != 1100*time.Millisecond || got[0].Resolution != 0.3 {
		t.Errorf("it took %v, to within %v s", length, got[0].Resolution)
	}
}

func TestAContainersCgroupGivesItsID(t *testing.T) {
	id := strings.Repeat("0a", 32)
	for group, want := range map[string]bool{
		"pod/" + id:                           true,
		"pod/cri-containerd-" + id + ".scope": true,
		"pod/crio-" + id + ".scope":           true,
		"pod/crio-conmon-" + id + ".scope":    false,
	} {
		match := containerGroup.FindStringSubmatch(group)
		if got := match != nil && match[1] == id; got != want {
			t.Errorf("%s gives %q", group, match)
		}
	}
}
