package selector

import (
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"
)

// terms reads "disk In a b & .spec.providerID Exists | zone Gt 3". A leading dot makes a field.
func terms(text string) []corev1.NodeSelectorTerm {
	var all []corev1.NodeSelectorTerm
	for alternative := range strings.SplitSeq(text, "|") {
		var term corev1.NodeSelectorTerm
		for requirement := range strings.SplitSeq(alternative, "&") {
			words := strings.Fields(requirement)
			if len(words) == 0 {
				continue
			}
			key, isField := strings.CutPrefix(words[0], ".")
			r := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOperator(words[1]), Values: words[2:]}
			if isField {
				term.MatchFields = append(term.MatchFields, r)
			} else {
				term.MatchExpressions = append(term.MatchExpressions, r)
			}
		}
		all = append(all, term)
	}
	return all
}

func compile(t *testing.T, text string) Selector {
	t.Helper()
	if text == "" {
		return Selector{}
	}
	selector, err := Compile(terms(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return selector
}

func TestMatches(t *testing.T) {
	var node corev1.Node
	if err := yaml.UnmarshalStrict([]byte(`
metadata: {name: big, labels: {disk: nvme, cores: "16", example.com/driver: 535.10.1}}
spec: {taints: [{key: gpu, effect: NoSchedule}]}
status:
  allocatable: {memory: 64Gi, cpu: 7500m, nvidia.com/gpu: "2"}
  nodeInfo: {kernelVersion: 5.15.0-91-generic, containerRuntimeVersion: "containerd://1.7.2", kubeletVersion: v1.34.3}
  daemonEndpoints: {kubeletEndpoint: {Port: 10250}}
  conditions: [{type: DiskPressure, status: "False"}, {type: Ready, status: "True"}]`), &node); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"":                                                  true,
		"disk In ssd nvme":                                  true,
		"absent NotIn x":                                    true,
		"disk In nvme & cores Lt 16":                        false,
		"disk In ssd | cores Gt 8":                          true,
		"disk Gt 1":                                         false,
		".metadata.name In big":                             true,
		".spec.providerID Exists":                           false,
		".spec.providerID NotIn x":                          true,
		".spec.unschedulable In false":                      true,
		".spec.taints Exists":                               true,
		".spec.taints.key NotIn gpu":                        false,
		".status.allocatable.memory Gt 60Gi":                true,
		".status.allocatable.memory In 65536Mi":             true,
		".status.allocatable.cpu Gt 7.5":                    false,
		".status.allocatable.nvidia.com/gpu Gt 1":           true,
		".status.allocatable['amd.com/gpu'] Lt 1":           false,
		".status.nodeInfo.kernelVersion Gt 5.9":             true,
		".status.nodeInfo.kernelVersion Lt 6":               true,
		".status.nodeInfo.kubeletVersion Gt v1.34.3":        false,
		".status.nodeInfo.containerRuntimeVersion Gt 1.7":   true,
		".metadata.labels.example.com/driver Gt 535.9":      true,
		".status.daemonEndpoints.kubeletEndpoint.Port Gt 9": true,
		".status.conditions[type=Ready].status In True":     true,
		".status.conditions[0].status In True":              false,
	} {
		if got := compile(t, text).Matches(&node); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"disk Exists | ":                         "nodeSelectorTerms[1]: the term is empty",
		"disk Equals a":                          `unknown operator "Equals"`,
		"disk In":                                "needs at least one value",
		"disk Exists a":                          "takes no values",
		"cores Gt 1.5":                           `"1.5" is not one`,
		"cores Gt 1 2":                           "exactly one value",
		"a/b/c Exists":                           `label "a/b/c"`,
		".status.nodeinfo.kernelVersion Exists":  `unknown Node field "nodeinfo"; valid fields: `,
		".metadata.name.first Exists":            "follows a plain value",
		".status.nodeInfo In a":                  "no single value",
		".status.allocatable.memory Gt lots":     `"lots" is not a quantity`,
		".status.allocatable.cpu Gt 1e999999999": "is not a quantity",
		".status.nodeInfo.kernelVersion Gt new":  "compares versions",
		".spec.unschedulable In yes":             "neither true nor false",
		".status.allocatable.memroy Exists":      `unknown resource "memroy"`,
		".metadata.labels.a/b/c Exists":          "not a valid key",
		".spec.taints[x Exists":                  "not closed",
	} {
		if _, err := Compile(terms(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		wide, narrow string
		want         bool
	}{
		{wide: "", narrow: "a Exists", want: true},
		{wide: "a Exists", narrow: "", want: false},
		{wide: "a In 1 2", narrow: "a In 1 & b Exists", want: true},
		{wide: "a In 1", narrow: "a In 1 2", want: false},
		{wide: "a Exists", narrow: "a In 1", want: true},
		{wide: "a Gt 1 & a Lt 9", narrow: "a Gt 2 & a Lt 9", want: true},
		{wide: "a Gt 2", narrow: "a Gt 1", want: false},
		{wide: "a Gt 2", narrow: "a In 3 4", want: true},
		{wide: "a NotIn 1", narrow: "a DoesNotExist | a In 2 | a Gt 1 | a NotIn 1 2", want: true},
		{wide: ".status.allocatable.memory Gt 1Gi", narrow: ".status.allocatable.memory Gt 2000Mi", want: true},
		{wide: ".spec.taints.key NotIn b", narrow: ".spec.taints.key In a", want: false},
	} {
		if got := Covers(compile(t, c.wide), compile(t, c.narrow)); got != c.want {
			t.Errorf("Covers(%s, %s) = %v", c.wide, c.narrow, got)
		}
	}
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) selector(keys ...string) string {
	var text string
	for i := range 1 + g.IntN(3) {
		if i > 0 {
			text += g.pick(" & ", " & ", " | ")
		}
		value := func() string { return " " + g.pick("1", "2", "3", "02") }
		text += g.pick(keys...) + " " + g.pick(
			"Exists", "DoesNotExist", "In"+value(), "In"+value()+value(),
			"NotIn"+value(), "NotIn"+value()+value(), "Gt"+value(), "Lt"+value())
	}
	return text
}

func (g generator) node() *corev1.Node {
	node := &corev1.Node{}
	value := func() string { return g.pick("0", "1", "2", "3", "4", "02", "x") }
	if g.IntN(4) > 0 {
		node.Labels = map[string]string{"a": value(), g.pick("b", "c"): value()}
	}
	if g.IntN(4) > 0 {
		cpu := resource.MustParse(g.pick("1", "1500m", "2", "3"))
		node.Status.Allocatable = corev1.ResourceList{corev1.ResourceCPU: cpu}
	}
	for range g.IntN(3) {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: value()})
	}
	return node
}

func TestCoversIsNeverWrong(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	claims := 0
	for range 6000 {
		key := g.pick("a", ".status.allocatable.cpu", ".spec.taints.key")
		wide := g.selector(key, key, "b")
		narrow := g.selector(key, key, "b")
		a := compile(t, wide)
		b := compile(t, narrow)
		if !Covers(a, b) {
			continue
		}
		claims++
		for range 100 {
			if node := g.node(); b.Matches(node) && !a.Matches(node) {
				t.Fatalf("%q does not cover %q on %+v", wide, narrow, node)
			}
		}
	}
	if claims < 300 {
		t.Errorf("only %d claims were checked", claims)
	}
}

func TestAMatchCacheGivesTheSameAnswers(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(5, 6))}
	for range 20 {
		node := g.node()
		var cache MatchCache
		for range 100 {
			text := g.selector("a", "b")
			s := compile(t, text)
			for _, call := range []string{"first", "second"} {
				if got := cache.Matches(s, node); got != s.Matches(node) {
					t.Fatalf("%s on %v: the %s call gives %v", text, node.Labels, call, got)
				}
			}
		}
	}
}

func TestLabelsMeanWhatTheyMeanToTheScheduler(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(3, 4))}
	for range 3000 {
		text := g.selector("a", "b")
		node := g.node()
		scheduler := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: terms(text)})
		want, err := scheduler.Match(node)
		if got := compile(t, text).Matches(node); err != nil || got != want {
			t.Fatalf("%s on %v: got %v, and the scheduler %v (%v)", text, node.Labels, got, want, err)
		}
	}
}
