package extender

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/config"
)

func (f *fixture) post(path string, args any) *httptest.ResponseRecorder {
	f.Helper()
	body, err := json.Marshal(args)
	f.must(err)
	response := httptest.NewRecorder()
	f.extender.handler().ServeHTTP(response, httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body)))
	return response
}

// call goes through the handler with the scheduler's own types.
func call[Result any](f *fixture, path string, args any) Result {
	f.Helper()
	response := f.post(path, args)
	if response.Code != http.StatusOK {
		f.Fatalf("%s answered %d: %s", path, response.Code, response.Body)
	}
	var result Result
	f.must(json.Unmarshal(response.Body.Bytes(), &result))
	return result
}

func argsFor(pod *corev1.Pod, nodes ...string) extenderv1.ExtenderArgs {
	return extenderv1.ExtenderArgs{Pod: pod, NodeNames: &nodes}
}

func (f *fixture) filter(pod *corev1.Pod, nodes ...string) extenderv1.ExtenderFilterResult {
	f.Helper()
	return call[extenderv1.ExtenderFilterResult](f, "/filter", argsFor(pod, nodes...))
}

func TestFilter(t *testing.T) {
	holdN1 := func(f *fixture) { f.mustBind(f.addPod("holder", ""), "n1") }
	for name, c := range map[string]struct {
		pool      config.Pool
		setUp     func(*fixture)
		placement string
		// wantRefusal is for n0, which passes if it is empty.
		wantRefusal string
	}{
		"a free node": {},
		"another node is selected": {
			placement:   "nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]",
			wantRefusal: "do not match the placement",
		},
		"a busy node": {setUp: func(f *fixture) { f.addLoad("n0", "6") }, wantRefusal: "too busy: cpu Requests"},
		"a held node": {
			setUp: func(f *fixture) { f.mustBind(f.addPod("holder", ""), "n0") }, wantRefusal: "held by another",
		},
		"a profile and an agent": {placement: "profile: fast", setUp: func(f *fixture) { f.report("n0", "") }},
		"a profile and no agent": {placement: "profile: fast", wantRefusal: "no running quietbench agent"},
		"a profile and an agent that has stopped": {
			placement: "profile: fast",
			setUp: func(f *fixture) {
				f.report("n0", "")
				f.clock.Step(3*time.Minute + time.Second)
			},
			wantRefusal: "no running quietbench agent",
		},
		"too few nodes for the group": {placement: "nodes: 2", setUp: holdN1, wantRefusal: "fewer than the group needs"},
		"the pool's limit":            {pool: config.Pool{NodesPerPool: 1}, setUp: holdN1, wantRefusal: "reached its limit"},
		"the namespace's limit": {
			pool: config.Pool{NodesPerNamespace: 1}, setUp: holdN1, wantRefusal: "namespace's limit",
		},
		"the group holds another node": {
			placement:   "group: g",
			setUp:       func(f *fixture) { f.mustBind(f.addPod("first", "group: g"), "n1") },
			wantRefusal: "not among those that the group holds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{Pool: c.pool})
			if c.setUp != nil {
				c.setUp(f)
			}
			result := f.filter(f.addPod("pod", c.placement), "n0", "outside")
			refusals := result.FailedAndUnresolvableNodes
			passed := slices.Equal(*result.NodeNames, []string{"n0"})
			if passed != (c.wantRefusal == "") || !strings.Contains(refusals["n0"], c.wantRefusal) {
				t.Errorf("%v passed and n0 got %q, want %q", *result.NodeNames, refusals["n0"], c.wantRefusal)
			}
			if !strings.Contains(refusals["outside"], "lack the label") {
				t.Errorf("a node outside the pool got %q", refusals["outside"])
			}
		})
	}
}

func TestFilterReportsABadPlacementInItsResult(t *testing.T) {
	f := newFixture(t, Options{})
	for annotation, want := range map[string]string{
		"profle: x":      `unknown field "profle"`,
		"nodes: -1":      "nodes must be from 1",
		"profile: 100%x": `TuningProfile "100 percentx" does not exist`,
	} {
		if got := f.filter(pooltest.Pod(t, annotation, ""), "n0").Error; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", annotation, got, want)
		}
	}
}

func TestOnlyOrdinaryPodsAreServedBeforeTheCacheIsReady(t *testing.T) {
	f := newFixture(t, Options{})
	f.extender.cache = cache.NewStore(cache.Options{})
	if got := f.filter(&corev1.Pod{}, "n0", "outside"); got.Error != "" || len(*got.NodeNames) != 2 {
		t.Errorf("an ordinary pod got %+v", got)
	}
	pod := f.addPod("pod", "")
	if got := f.filter(pod, "n0").Error; got != errNotReady.Error() {
		t.Errorf("filter gave %q", got)
	}
	if got := f.post("/prioritize", argsFor(pod, "n0")).Code; got != http.StatusServiceUnavailable {
		t.Errorf("prioritize answered %d", got)
	}
	f.wantBindError(pod, "n0", errNotReady.Error())
}

func TestPrioritize(t *testing.T) {
	f := newFixture(t, Options{})
	f.addLoad("n0", "3")
	for name, c := range map[string]struct {
		pod  *corev1.Pod
		want extenderv1.HostPriorityList
	}{
		"a benchmark pod": {
			pod: f.addPod("pod", ""), want: extenderv1.HostPriorityList{{Host: "n0", Score: 1}, {Host: "n1", Score: 10}},
		},
		"an ordinary pod": {pod: &corev1.Pod{}, want: extenderv1.HostPriorityList{{Host: "n0"}, {Host: "n1"}}},
	} {
		got := call[extenderv1.HostPriorityList](f, "/prioritize", argsFor(c.pod, "n0", "n1"))
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOnlyOrdinaryPodsMayPreempt(t *testing.T) {
	f := newFixture(t, Options{})
	victims := map[string]*extenderv1.Victims{"n0": {Pods: []*corev1.Pod{pooltest.Pod(t, "", "")}}}
	for name, c := range map[string]struct {
		pod  *corev1.Pod
		want map[string]*extenderv1.MetaVictims
	}{
		"a benchmark pod": {pod: f.addPod("pod", ""), want: map[string]*extenderv1.MetaVictims{}},
		"an ordinary pod": {
			pod: &corev1.Pod{}, want: map[string]*extenderv1.MetaVictims{"n0": {Pods: []*extenderv1.MetaPod{{UID: "uid"}}}},
		},
	} {
		args := extenderv1.ExtenderPreemptionArgs{Pod: c.pod, NodeNameToVictims: victims}
		got := call[extenderv1.ExtenderPreemptionResult](f, "/preempt", args)
		if diff := cmp.Diff(c.want, got.NodeNameToMetaVictims); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
