package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func post(s stack.T, url string, body io.Reader, length int64) (int, []byte) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, url, body)
	s.Must(err)
	request.ContentLength = length
	request.Header.Set("Expect", "100-continue")
	response, err := http.DefaultClient.Do(request)
	s.Must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.Must(err)
	return response.StatusCode, answer
}

func call[Result, Args any](s stack.T, url string, args Args) (result Result) {
	s.Helper()
	body, err := json.Marshal(args)
	s.Must(err)
	status, answer := post(s, url, bytes.NewReader(body), int64(len(body)))
	if status != http.StatusOK {
		s.Fatalf("%s answered %d: %s", url, status, answer)
	}
	s.Must(json.Unmarshal(answer, &result))
	return result
}

func bind(s stack.T, url string, pod *corev1.Pod, node string) string {
	s.Helper()
	args := extenderv1.ExtenderBindingArgs{PodNamespace: pod.Namespace, PodName: pod.Name, PodUID: pod.UID, Node: node}
	return call[extenderv1.ExtenderBindingResult](s, url+"/bind", args).Error
}

func testWire(s stack.T) {
	checkBadRequests(s)
	pool := s.AddPool("wire", 2)
	s.Must(s.AddSimulatedNode(s.Context(), lab.NodeObject("outside", nil)))
	checkFilterWithWholeNodes(s, pool)
	checkBindCalls(s, pool)
}

func checkBadRequests(s stack.T) {
	for _, bad := range []struct {
		path, body string
		status     int
		says       string
	}{
		{path: "/filter", body: `{"Pod": `, status: http.StatusBadRequest, says: "bad filter request"},
		{path: "/filter", body: `{"NodeNames": ["a"]}`, status: http.StatusBadRequest, says: "no Pod"},
		{path: "/filter", body: `{"Pod": {}, "NodeNames": "a"}`, status: http.StatusBadRequest, says: "not a list"},
		{path: "/filter", body: `{"Pod": {}, "NodeNames": ["a", 1]}`, status: http.StatusBadRequest, says: "NodeNames"},
		{path: "/filter", body: `{"Pod": {}, "NodeNames": ["a",`, status: http.StatusBadRequest, says: "NodeNames"},
		{
			path: "/filter", body: `{"pod": {}, "nodenames": ["a,b", "\u0063"]}`,
			status: http.StatusOK, says: `"NodeNames":["a,b","c"]`,
		},
		{path: "/prioritize", body: `{"Pod": {}}`, status: http.StatusBadRequest, says: "neither Nodes nor NodeNames"},
		{path: "/bind", body: `{}`, status: http.StatusBadRequest, says: "PodName"},
		{path: "/preempt", body: `null`, status: http.StatusBadRequest, says: "no Pod"},
		{path: "/evict", body: `{}`, status: http.StatusNotFound, says: "not found"},
	} {
		status, answer := post(s, s.URL+bad.path, strings.NewReader(bad.body), int64(len(bad.body)))
		if status != bad.status || !bytes.Contains(answer, []byte(bad.says)) {
			s.Errorf("%s %s: got %d %q, want %d and %q", bad.path, bad.body, status, answer, bad.status, bad.says)
		}
	}
	if status, _ := post(s, s.URL+"/filter", strings.NewReader("{"), 1<<30); status != http.StatusRequestEntityTooLarge {
		s.Errorf("a request of 1 GiB got %d", status)
	}
}

func checkFilterWithWholeNodes(s stack.T, pool string) {
	whole := extenderv1.ExtenderArgs{
		Pod:   stack.Pod("whole", pool),
		Nodes: &corev1.NodeList{Items: []corev1.Node{*node("wire-0"), *node("outside")}},
	}
	s.Eventually(func() error {
		got := call[extenderv1.ExtenderFilterResult](s, s.URL+"/filter", whole)
		refusal := got.FailedAndUnresolvableNodes["outside"]
		if got.NodeNames != nil || len(got.Nodes.Items) != 1 || !strings.Contains(refusal, "lack the label") {
			return fmt.Errorf("whole nodes were answered with %+v", got)
		}
		return nil
	})
	whole.Pod = stack.Pod("percent", "utilization: {low: {cpu: 20%}}")
	got := call[extenderv1.ExtenderFilterResult](s, s.URL+"/filter", whole).Error
	if !strings.Contains(got, "utilization.low") {
		s.Errorf("a bad annotation gave the error %q", got)
	}
}

func checkBindCalls(s stack.T, pool string) {
	// No node has this label, which keeps the real scheduler from calling.
	marked := stack.Pod("wire-marked", pool)
	ordinary := stack.OrdinaryPod("wire-ordinary")
	marked.Spec.NodeSelector = map[string]string{"for": "nobody"}
	ordinary.Spec.SchedulerName = "nobody"
	s.Create(marked, ordinary)
	stale := marked.DeepCopy()
	stale.UID = "earlier"
	contains(s, bind(s, s.URL, ordinary, "wire-0"), "not a benchmark pod")
	contains(s, bind(s, s.URL, marked, "outside"), "lack the label")
	contains(s, bind(s, s.URL, stale, "wire-0"), "was replaced")
	for range 2 {
		if problem := bind(s, s.URL, marked, "wire-0"); problem != "" {
			s.Errorf("bind failed: %s", problem)
		}
	}
	contains(s, bind(s, s.URL, marked, "wire-1"), "already bound to wire-0")
}
