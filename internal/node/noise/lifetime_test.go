package noise

import (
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
