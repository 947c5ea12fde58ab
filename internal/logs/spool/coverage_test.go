package spool

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
)

// answer is the kubelet's to one request. The times are seconds since the container's start.
type answer struct {
	opened, closed int
	// lines has the timestamp of each line.
	lines []int
}

func TestOnlyALogThatCannotHaveLostLinesIsWhole(t *testing.T) {
	const rotated, late = "rotated it while", "was not read from the container's start"
	// The container runs for 100 seconds. All requests but the last follow the log.
	for name, c := range map[string]struct {
		restarted bool
		answers   []answer
		want      string
	}{
		"followed throughout": {
			answers: []answer{{1, 101, []int{50, 99}}, {102, 102, []int{99}}},
		},
		"followed throughout, and empty": {
			answers: []answer{{1, 101, nil}, {102, 102, nil}},
		},
		"followed through a rotation after the last line": {
			answers: []answer{{1, 101, []int{0, 50}}, {102, 102, nil}},
		},
		"resumed in the same file": {
			answers: []answer{{1, 20, []int{0, 10}}, {102, 102, []int{10, 99}}},
		},
		"resumed in a new file": {
			answers: []answer{{1, 20, []int{0, 10}}, {60, 101, []int{55, 99}}, {102, 102, []int{99}}},
			want:    rotated,
		},
		"resumed in an empty file": {
			answers: []answer{{1, 20, []int{0, 10}}, {60, 101, nil}, {102, 102, nil}},
			want:    rotated,
		},
		"out of reach before its first line": {
			answers: []answer{{1, 5, nil}, {102, 102, []int{99}}},
			want:    late,
		},
		"first asked for late": {
			answers: []answer{{102, 102, []int{99}}},
			want:    late,
		},
		"a restart, and the first line is there": {
			restarted: true,
			answers:   []answer{{102, 102, []int{0, 99}}},
		},
		"an early restart, and the first line is not there": {
			restarted: true,
			answers:   []answer{{5, 101, []int{99}}, {102, 102, []int{99}}},
			want:      late,
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := readAnswers(t, c.restarted, c.answers).CheckWhole()
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

// steppingClock is at each of its times once, and then stays at the last.
type steppingClock struct {
	*clocktesting.FakePassiveClock
	times []time.Time
}

func (c *steppingClock) Now() time.Time {
	if len(c.times) > 0 {
		c.SetTime(c.times[0])
		c.times = c.times[1:]
	}
	return c.FakePassiveClock.Now()
}

func readAnswers(t *testing.T, restarted bool, answers []answer) *Log {
	at := func(seconds int) time.Time { return time.Date(2026, 1, 1, 0, 0, seconds, 0, time.UTC) }
	clock := &steppingClock{FakePassiveClock: clocktesting.NewFakePassiveClock(at(0))}
	bodies := make(chan string, len(answers))
	for _, a := range answers {
		clock.times = append(clock.times, at(a.opened), at(a.closed))
		var body strings.Builder
		for _, line := range a.lines {
			body.WriteString(at(line).Format(time.RFC3339Nano) + " text\n")
		}
		bodies <- body.String()
	}
	kubelet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, <-bodies)
	}))
	defer kubelet.Close()
	s := New(corev1client.NewForConfigOrDie(&rest.Config{Host: kubelet.URL}), clock)
	t.Cleanup(s.Close)

	var trial types.NamespacedName
	if !restarted {
		s.Expect(trial)
	}
	source := Source{Namespace: "ns", Pod: "pod", Started: at(0), Finished: at(100)}
	copied, err := s.copyOf(trial, source, essential)
	if err != nil {
		t.Fatal(err)
	}
	for range len(answers) - 1 {
		if err := copied.fetch(t.Context(), true); err != nil {
			t.Fatal(err)
		}
	}
	log, err := s.Read(t.Context(), trial, []Source{source})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestAnErrorFromTheKubeletIsNotTakenForTheLog(t *testing.T) {
	const text = "unable to retrieve container logs for containerd://1"
	err := new(logCopy).append(strings.NewReader(text), newLineFilter(position{}), true)
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v", err)
	}
}
