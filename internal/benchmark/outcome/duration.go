package outcome

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// span is when a container ran. Its length is right to within the resolution, which is in seconds.
type span struct {
	start, end time.Time
	resolution float64
}

func (s span) seconds() float64 { return s.end.Sub(s.start).Seconds() }

// duration returns the time from the first result container's start to the last one's end.
func (o *Observation) duration() (v1alpha1.Metric, error) {
	if len(o.Measured) > 0 {
		return o.Measured[0], nil
	}
	var spans []span
	for _, pod := range o.Pods {
		main := o.resultContainer(pod)
		if main == nil || main.State.Terminated == nil {
			continue
		}
		ended := main.State.Terminated
		reported := span{start: ended.StartedAt.Time, end: ended.FinishedAt.Time, resolution: 1}
		if reported.start.IsZero() || reported.seconds() < 0 {
			return v1alpha1.Metric{}, errors.New("the kubelet has not reported when the container started and ended")
		}
		spans = append(spans, finerOf(reported, o.measuredSpan(pod, main)))
	}
	if len(spans) == 0 {
		return v1alpha1.Metric{}, errors.New("no container whose log counts has ended, so the run has no duration")
	}
	whole := span{
		start:      slices.MinFunc(spans, func(a, b span) int { return a.start.Compare(b.start) }).start,
		end:        slices.MaxFunc(spans, func(a, b span) int { return a.end.Compare(b.end) }).end,
		resolution: lo.Max(lo.Map(spans, func(s span, _ int) float64 { return s.resolution })),
	}
	// A run that starts and ends within one step took something between nothing and that step.
	value := max(whole.seconds(), whole.resolution/2)
	return v1alpha1.Metric{
		Name: results.DurationMetric, Value: value, Unit: "s", Better: v1alpha1.Lower, Resolution: new(whole.resolution),
	}, nil
}

// measuredSpan returns when the agent saw the container run, or nil if it did not.
func (o *Observation) measuredSpan(pod *corev1.Pod, container *corev1.ContainerStatus) *span {
	node, _ := lo.Find(o.Nodes, func(n Node) bool { return n.Name == pod.Spec.NodeName })
	closed := o.readBack(node)
	if closed == nil {
		return nil
	}
	_, id, _ := strings.Cut(container.ContainerID, "://")
	times, found := lo.Find(closed.Containers, func(c v1alpha1.ContainerTimes) bool { return c.ID == id })
	if !found {
		return nil
	}
	return &span{start: times.Start.Time, end: times.End.Time, resolution: times.Resolution}
}

// finerOf prefers the agent's measurement, unless the kubelet's contradicts it:
// a runtime may make a cgroup long before the container starts, or remove it late.
func finerOf(reported span, measured *span) span {
	if measured == nil || measured.resolution >= reported.resolution {
		return reported
	}
	difference := max(measured.seconds()-reported.seconds(), reported.seconds()-measured.seconds())
	if difference > reported.resolution+measured.resolution {
		return reported
	}
	return *measured
}
