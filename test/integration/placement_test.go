package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestPlacement(t *testing.T) {
	s := start(t, lab.Options{}, stack.Options{NoPlanner: true, Webhooks: true, DefaultScheduler: true})
	cases(t, s, map[string]func(stack.T){
		"a held node is exclusive, and is put back":       testExclusive,
		"the least used node wins, and busy ones wait":    testUtilization,
		"groups get all their nodes or none":              testGroups,
		"the pod that has waited longest is next":         testFairness,
		"nobody is evicted for a benchmark":               testNoPreemption,
		"the webhook marks a pod, or says what is wrong":  testPodWebhook,
		"a profile is applied before the bind":            testProfile,
		"a setting that the kernel lacks stops the pod":   testMissingSetting,
		"a run that breaks before its bind begins anew":   testInterruptedBeforeBind,
		"a node that leaves the pool is freed":            testLeavingThePool,
		"a noisy node is passed over":                     testNoisyNode,
		"deleting a BenchNode revokes its hold":           testRevoke,
		"a taint that someone removes is put back":        testTaintRepair,
		"bad requests get clear errors, and binds repeat": testWire,
	})
}

func load(name, node, cpu string) *corev1.Pod {
	pod := stack.OrdinaryPod(name)
	pod.Spec.NodeName = node
	pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu)}
	return pod
}

func node(name string) *corev1.Node { return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func benchNode(name string) *v1alpha1.BenchNode {
	return &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func testExclusive(s stack.T) {
	const administrators = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
	pool := s.AddPool("alone", 1)
	s.Patch(node("alone-0"), fmt.Sprintf(`metadata: {annotations: {%s: "true"}}`, administrators))
	holder := stack.Pod("holder", pool)
	rival := brief("rival", pool)
	ordinary := stack.OrdinaryPod("bystander")
	ordinary.Spec.NodeSelector = map[string]string{v1alpha1.LabelPool: "alone"}
	s.Create(holder)
	s.AwaitBound(holder)
	if checked := holder.Annotations[v1alpha1.AnnotationNoiseChecked]; checked != "false" {
		s.Errorf("a node with no agent is recorded as checked: %q", checked)
	}
	s.Create(rival, ordinary)
	s.AwaitRefusal(rival, "1 node(s) are held by another benchmark")
	s.AwaitRefusal(ordinary, "untolerated taint")

	s.Remove(holder)
	awaitSucceeded(s, rival)
	s.AwaitBound(ordinary)
	s.AwaitFree("alone")
	after := node("alone-0")
	s.Must(s.Refresh(after))
	if after.Annotations[administrators] != "true" {
		s.Errorf("the administrator's own annotation was removed: %v", after.Annotations)
	}
}

func testUtilization(s stack.T) {
	pool := s.AddPool("used", 3)
	heaviest := load("load-2", "used-2", "3")
	s.Create(load("load-0", "used-0", "1600m"), load("load-1", "used-1", "400m"), heaviest)
	quiet := pool + "\nutilization: {low: {cpu: 5}, high: {cpu: 50}, require: Quiet}"
	picky := stack.Pod("picky", quiet)
	s.Create(picky)
	s.AwaitRefusal(picky, "3 node(s) are too busy: cpu Requests")

	var explained []placement.Explanation
	s.Must(json.Unmarshal([]byte(s.Output("", "explain", "picky", "-o", "json")), &explained))
	var got []string
	for _, e := range explained {
		if e.Node[:4] == "used" {
			got = append(got, fmt.Sprintf("%s %s %v", e.Node, e.Class, e.Usage[0].Percent))
		}
	}
	if want := []string{"used-1 Moderate 10", "used-0 Moderate 40", "used-2 Busy 75"}; !slices.Equal(got, want) {
		s.Errorf("explain lists %q, want %q", got, want)
	}
	manifest := fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {%s: %q}},
spec: {containers: [{name: c, resources: {limits: {cpu: 1}}}]}}`, v1alpha1.AnnotationPlacement, pool)
	contains(s, s.Output(manifest, "capacity", "-f", "-"),
		"6 slots on 3 nodes, of which 2 could be held now", "A new node group should have")

	easy := brief("easy", pool)
	s.Create(easy)
	if got := s.AwaitBound(easy); got != "used-1" {
		s.Errorf("the pod went to %s, want the least used node, used-1", got)
	}
	s.Remove(heaviest)
	if got := s.AwaitBound(picky); got != "used-2" {
		s.Errorf("the pod went to %s, want the node that calmed down, used-2", got)
	}
}

func testGroups(s stack.T) {
	pool := s.AddPool("trio", 3)
	tooLarge := stack.Pod("too-large", pool+"\ngroup: large\nnodes: 4")
	s.Create(tooLarge)
	s.AwaitRefusal(tooLarge, "fewer than the group needs")
	groups := map[string][]*corev1.Pod{}
	for _, group := range []string{"a", "b", "c"} {
		for _, member := range []string{"1", "2"} {
			pod := stack.Pod("trio-"+group+member, pool+"\nnodes: 2\ngroup: "+group)
			groups[group] = append(groups[group], pod)
			s.Create(pod)
		}
	}
	// Each group ends only once both its pods run, so holding one node each would be a deadlock.
	s.Eventually(func() error {
		for group, pods := range groups {
			s.Must(s.Refresh(pods[0]))
			s.Must(s.Refresh(pods[1]))
			first := pods[0].Spec.NodeName
			second := pods[1].Spec.NodeName
			if first != "" && second != "" {
				if first == second {
					s.Errorf("group %s has both pods on %s", group, first)
				}
				s.Remove(pods[0], pods[1])
				delete(groups, group)
			}
		}
		if len(groups) > 0 {
			return fmt.Errorf("%d groups have not run", len(groups))
		}
		return nil
	})
	s.AwaitFree("trio")
}

func testFairness(s stack.T) {
	pool := s.AddPool("queue", 1)
	holder := stack.Pod("queue-holder", pool)
	s.Create(holder)
	s.AwaitBound(holder)
	var waiting []*corev1.Pod
	for i := range 3 {
		waiting = append(waiting, stack.Pod(fmt.Sprintf("queue-%d", i), pool))
		s.Create(waiting[i])
		s.AwaitRefusal(waiting[i], "held by another")
	}
	for _, next := range waiting {
		s.Remove(holder)
		s.AwaitBound(next)
		holder = next
	}
}

func testNoPreemption(s stack.T) {
	pool := s.AddPool("full", 1)
	victim := load("victim", "full-0", "4")
	urgent := stack.Pod("urgent", pool)
	urgent.Spec.PriorityClassName = "urgent"
	urgent.Spec.NodeSelector = map[string]string{v1alpha1.LabelPool: "full"}
	urgent.Spec.Containers[0].Resources = victim.Spec.Containers[0].Resources
	s.Create(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "urgent"}, Value: 1000}, victim)
	s.Eventually(func() error { return s.Client.Create(s.Context(), urgent) })
	// The scheduler reports only after its attempt at preemption.
	s.AwaitRefusal(urgent, "Insufficient cpu")
	if err := s.Refresh(victim); err != nil || victim.DeletionTimestamp != nil || urgent.Status.NominatedNodeName != "" {
		s.Errorf("a pod was preempted (%v); nominated node %q", err, urgent.Status.NominatedNodeName)
	}
}

func testPodWebhook(s stack.T) {
	pod := stack.OrdinaryPod("by-hand")
	pod.Labels = map[string]string{v1alpha1.LabelBenchmark: "mine"}
	pod.Annotations = map[string]string{v1alpha1.AnnotationPlacement: s.AddPool("hand", 1)}
	const badField = "nodeSelectorTerms: [{matchFields: [{key: status.kernel, operator: Exists}]}]"
	for annotation, want := range map[string]string{
		"profle: x":        `unknown field "profle"`,
		"profile: no-such": `TuningProfile "no-such" does not exist`,
		badField:           `field "status.kernel": unknown Node field "kernel"`,
	} {
		bad := pod.DeepCopy()
		bad.Annotations[v1alpha1.AnnotationPlacement] = annotation
		contains(s, fmt.Sprint(s.Client.Create(s.Context(), bad, client.DryRunAll)), want)
	}
	s.Create(pod)
	s.AwaitBound(pod)
	if pod.Spec.SchedulerName != v1alpha1.SchedulerName || !stack.Tolerates(pod) {
		s.Errorf("the pod is not marked: %+v", pod.Spec)
	}
}

const swappiness = "/proc/sys/vm/swappiness"

func profile(name string, settings v1alpha1.Settings) *v1alpha1.TuningProfile {
	return &v1alpha1.TuningProfile{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.TuningProfileSpec{NodeTuning: v1alpha1.NodeTuning{Settings: settings}},
	}
}

func startAgent(s stack.T, node string) *lab.Agent {
	s.Helper()
	agent, err := s.StartReadyAgent(s.Context(), node)
	s.Must(err)
	return agent
}

// createWhenKnown waits for the webhook's cache to show the pod's profile.
func createWhenKnown(s stack.T, pod *corev1.Pod) {
	s.Helper()
	s.Eventually(func() error { return s.Client.Create(s.Context(), pod) })
}

func testProfile(s stack.T) {
	pod := stack.Pod("tuned", s.AddPool("tuned", 1)+"\nprofile: swapless")
	s.Create(profile("swapless", v1alpha1.Settings{
		"sysctl.vm.swappiness":            "1",
		"sysctl.net.ipv4.tcp_fin_timeout": "17",
	}))
	createWhenKnown(s, pod)
	s.AwaitRefusal(pod, "no running quietbench agent")
	agent := startAgent(s, "tuned-0")
	s.AwaitBound(pod)
	if got := agent.Read(swappiness); got != "1" || pod.Annotations[v1alpha1.AnnotationNoiseChecked] != "true" {
		s.Errorf("at the bind swappiness is %q and the annotations are %v", got, pod.Annotations)
	}
	want := []corev1.Sysctl{{Name: "net.ipv4.tcp_fin_timeout", Value: "17"}}
	if !slices.Equal(pod.Spec.SecurityContext.Sysctls, want) {
		s.Errorf("the pod's sysctls are %v, want %v", pod.Spec.SecurityContext.Sysctls, want)
	}
	if changed := agent.Changed(); !slices.Equal(changed, []string{swappiness}) {
		s.Errorf("the node has other values for %v, although the pod sets its own sysctl", changed)
	}
	s.Remove(pod)
	s.AwaitFree("tuned")
	if changed := agent.Changed(); len(changed) > 0 {
		s.Errorf("the node is free, and %v are still changed", changed)
	}
}

func testMissingSetting(s stack.T) {
	pod := stack.Pod("lacking", s.AddPool("lacking", 1)+"\nprofile: exotic")
	agent := startAgent(s, "lacking-0")
	s.Create(profile("exotic", v1alpha1.Settings{"sysctl.vm.swappiness": "1", "sysctl.vm.zz_no_such_knob": "1"}))
	createWhenKnown(s, pod)
	s.AwaitRefusal(pod, "not tried after a setting failed")
	contains(s, pod.Annotations[v1alpha1.AnnotationSettingFailed], "vm.zz_no_such_knob")
	s.AwaitFree("lacking")
	if changed := agent.Changed(); len(changed) > 0 {
		s.Errorf("%v are still changed", changed)
	}
}

func testNoisyNode(s stack.T) {
	pool := s.AddPool("loud", 1)
	agent := startAgent(s, "loud-0")
	stop := startNoisyNeighbour(s, agent)
	pod := stack.Pod("sensitive", pool)
	s.Create(pod)
	s.AwaitRefusal(pod, "were measured noisy")
	s.AwaitFree("loud")
	stop()
	s.AwaitBound(pod)
}

func awaitGone(s stack.T, object client.Object) {
	s.Helper()
	s.Eventually(func() error {
		if err := s.Refresh(object); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("%s is still there", object.GetName())
	})
}

func testRevoke(s stack.T) {
	pod := stack.Pod("revoked", s.AddPool("revoked", 1))
	s.Create(pod)
	s.Remove(benchNode(s.AwaitBound(pod)))
	awaitGone(s, pod)
	awaitGone(s, benchNode("revoked-0"))
	s.AwaitFree("revoked")
}

func testTaintRepair(s stack.T) {
	pod := stack.Pod("stripped", s.AddPool("stripped", 1))
	s.Create(pod)
	held := node(s.AwaitBound(pod))
	s.Patch(held, "spec: {taints: [{key: theirs, effect: PreferNoSchedule}]}")
	s.Eventually(func() error {
		if err := s.Refresh(held); err != nil {
			return err
		}
		if len(held.Spec.Taints) != 2 {
			return fmt.Errorf("the taints are %v", held.Spec.Taints)
		}
		return nil
	})
	s.Remove(pod)
	s.AwaitFree("stripped")
	s.Must(s.Refresh(held))
	if len(held.Spec.Taints) != 1 || held.Spec.Taints[0].Key != "theirs" {
		s.Errorf("the taints are %v, want only theirs", held.Spec.Taints)
	}
}
