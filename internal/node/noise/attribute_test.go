package noise

import (
	"cmp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var defaults = Limits{ForeignIOPS: 100, Steal: 5, Pressure: 10, Throttled: 10}

func pod(uid types.UID) Source   { return Source{Kind: KindPod, Name: string(uid)} }
func service(name string) Source { return Source{Kind: KindService, Name: name} }
func thread(name string) Source  { return Source{Kind: KindThread, Name: name} }

// rate is what a source uses in a second.
type rate struct {
	cores, systemCores float64
	requests, bytes    int64
}

// after returns the sample of a node whose sources have kept their rates for so many seconds.
func after(elapsed int64, cpus int, rates map[Source]rate) Sample {
	s := Sample{Time: time.Time{}.Add(time.Duration(elapsed) * time.Second), CPUs: cpus, sources: map[Source]counters{}}
	for source, r := range rates {
		used := seconds(r.cores * float64(elapsed))
		s.sources[source] = counters{
			cpu:    used,
			system: seconds(r.systemCores * float64(elapsed)),
			disk:   diskCounts{requests: r.requests * elapsed, bytes: r.bytes * elapsed},
		}
		if source.Kind == KindPod {
			s.AllPods += used
		}
		if source.Kind == KindPod || source.Kind == KindService {
			s.Processes += used
		}
	}
	return s
}

func daemonPod(spec corev1.PodSpec) *corev1.Pod {
	owner := metav1.OwnerReference{Kind: "DaemonSet", Controller: new(true)}
	meta := metav1.ObjectMeta{Namespace: "team", Name: "other", OwnerReferences: []metav1.OwnerReference{owner}}
	return &corev1.Pod{ObjectMeta: meta, Spec: spec}
}

func TestWhoseWorkItWas(t *testing.T) {
	var (
		own       = pod(heldUID)
		other     = pod(otherUID)
		runtime   = service("containerd.service")
		computing = rate{cores: 1, systemCores: 0.002}
		probed    = corev1.PodSpec{Containers: []corev1.Container{{ReadinessProbe: &corev1.Probe{
			ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{}}, PeriodSeconds: 1,
		}}}}
		withClaim = corev1.PodSpec{Volumes: []corev1.Volume{{VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{},
		}}}}
		logShipper = corev1.PodSpec{Volumes: []corev1.Volume{{VolumeSource: corev1.VolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: "/var/log/"},
		}}}}
		csiDriver = corev1.PodSpec{Containers: []corev1.Container{{VolumeMounts: []corev1.VolumeMount{{
			MountPath: "/var/lib/kubelet", MountPropagation: new(corev1.MountPropagationBidirectional),
		}}}}}
	)
	for name, c := range map[string]struct {
		cpus            int
		rates           map[Source]rate
		logBytesASecond int64
		own, other      corev1.PodSpec
		ignored         []string
		// culprit is empty for a clean run.
		culprit string
	}{
		"a pod":     {rates: map[Source]rate{own: computing, other: {cores: 0.4}}, culprit: "pod team/other (0.40 cores)"},
		"a service": {rates: map[Source]rate{own: computing, service("hog.service"): {cores: 0.4}}, culprit: "service hog.service"},
		"ksmd":      {rates: map[Source]rate{own: computing, thread("ksmd"): {cores: 0.4}}, culprit: "kernel thread ksmd"},
		"ksmd, beside a benchmark that uses the kernel": {
			rates: map[Source]rate{own: {cores: 1, systemCores: 0.9}, thread("ksmd"): {cores: 0.4}}, culprit: "kernel thread ksmd",
		},
		"ksmd, ignored": {rates: map[Source]rate{own: computing, thread("ksmd"): {cores: 0.4}}, ignored: []string{"ksm*"}},
		"a worker that the benchmark cannot have woken": {
			rates: map[Source]rate{own: computing, thread("kworker"): {cores: 0.4}}, culprit: "kernel thread kworker",
		},
		"a worker that is far busier than the benchmark's system calls": {
			rates: map[Source]rate{own: {cores: 1, systemCores: 0.1}, thread("kworker"): {cores: 0.9}}, culprit: "kernel thread kworker",
		},
		"a thread that serves other machines": {
			rates: map[Source]rate{own: {cores: 1, systemCores: 0.9}, thread("nfsd"): {cores: 0.4}}, culprit: "kernel thread nfsd",
		},
		"a container beside Kubernetes, and a log": {
			rates:           map[Source]rate{own: computing, service("cri-containerd-1f.scope"): {cores: 0.7}},
			logBytesASecond: 250_000, culprit: "cri-containerd-1f.scope",
		},
		"interrupts that it cannot have caused": {
			rates: map[Source]rate{own: computing, {Kind: KindInterrupts}: {cores: 0.4}}, culprit: "from interrupts",
		},
		"timer interrupts on many CPUs": {cpus: 96, rates: map[Source]rate{own: {cores: 96}, {Kind: KindInterrupts}: {cores: 1}}},
		"its own network":               {rates: map[Source]rate{own: {cores: 0.5, systemCores: 0.4}, {Kind: KindInterrupts}: {cores: 1}}},
		"its own encrypted disk": {
			rates: map[Source]rate{own: {cores: 0.02, requests: 200, bytes: 200 << 20}, thread("kworker"): {cores: 1}},
		},
		"many small writes": {
			rates:   map[Source]rate{own: computing, service("db.service"): {requests: 1000, bytes: 4096000}},
			culprit: "service db.service (950 IOPS)",
		},
		"few large writes": {
			rates: map[Source]rate{own: computing, other: {requests: 50, bytes: 50 << 20}}, culprit: "pod team/other (800 IOPS)",
		},
		"its own log": {rates: map[Source]rate{own: computing, runtime: {cores: 0.7}}, logBytesASecond: 250_000},
		"its own log, shipped": {
			rates: map[Source]rate{own: computing, other: {cores: 0.7}}, logBytesASecond: 250_000, other: logShipper,
		},
		"a hog beside its log": {
			rates:           map[Source]rate{own: computing, runtime: {cores: 0.7}, other: {cores: 0.3}},
			logBytesASecond: 1_000_000, culprit: "from pod team/other",
		},
		"a busy runtime beside a silent benchmark": {
			rates: map[Source]rate{own: computing, runtime: {cores: 0.7}}, culprit: "service containerd.service",
		},
		"its own probe": {cpus: 1, rates: map[Source]rate{own: computing, runtime: {cores: 0.15}}, own: probed},
		"another's probe": {
			cpus: 1, rates: map[Source]rate{own: computing, runtime: {cores: 0.15}}, other: probed, culprit: "containerd",
		},
		"its own volume": {rates: map[Source]rate{own: computing, other: {cores: 1, requests: 900}}, own: withClaim, other: csiDriver},
		"another's volume": {
			rates: map[Source]rate{own: computing, other: {cores: 1}}, other: csiDriver, culprit: "pod team/other",
		},
	} {
		t.Run(name, func(t *testing.T) {
			ownPod := DescribePod(&corev1.Pod{Spec: c.own})
			ownPod.Held = true
			pods := Pods{heldUID: ownPod, otherUID: DescribePod(daemonPod(c.other))}
			limits := defaults
			limits.Ignored = c.ignored

			first := after(0, cmp.Or(c.cpus, 2), c.rates)
			last := after(10, first.CPUs, c.rates)
			last.logSizes = map[string]int64{"0.log": 10 * c.logBytesASecond}
			run := NewAccumulator(first)
			run.Add(first, true)
			run.Add(last, false)

			measured, exceeded := run.Evaluate(pods, Level{}, limits)
			got := strings.Join(exceeded, "; ")
			if (got == "") != (c.culprit == "") || !strings.Contains(got, c.culprit) {
				t.Errorf("got %q with %+v, want the culprit %q", got, measured, c.culprit)
			}
		})
	}
}

func TestARestartedServiceCountsFromZero(t *testing.T) {
	hog := map[Source]rate{service("hog.service"): {cores: 1}}
	from := after(100, 2, hog)
	to := after(102, 2, hog)
	to.sources[service("hog.service")] = counters{cpu: 2 * time.Second}
	_, exceeded := EvaluateIdle(from, to, nil, Level{}, defaults)
	if len(exceeded) != 1 || !strings.HasSuffix(exceeded[0], "from service hog.service (1.00 cores)") {
		t.Errorf("got %q", exceeded)
	}
}

func TestARunStandsForAnIdleWindowOnlyIfNothingElseRanOrIsLeftToDo(t *testing.T) {
	own := pod(heldUID)
	runtime := service("containerd.service")
	for name, c := range map[string]struct {
		rates   map[Source]rate
		culprit string
	}{
		"the pod and its start": {rates: map[Source]rate{own: {cores: 2}, runtime: {cores: 0.15, requests: 100}}},
		"a busy runtime":        {rates: map[Source]rate{runtime: {cores: 0.4}}, culprit: "containerd"},
		"a small service":       {rates: map[Source]rate{service("backup.service"): {cores: 0.15}}, culprit: "backup"},
		"the pod's own writes":  {rates: map[Source]rate{own: {requests: 500}}, culprit: "disk use"},
	} {
		t.Run(name, func(t *testing.T) {
			run := NewAccumulator(after(0, 2, c.rates))
			run.Add(after(3, 2, c.rates), false)
			_, exceeded := run.EvaluateAsIdle(Pods{heldUID: {Held: true}}, Level{}, defaults)
			got := strings.Join(exceeded, "; ")
			if (got == "") != (c.culprit == "") || !strings.Contains(got, c.culprit) {
				t.Errorf("got %q, want the culprit %q", got, c.culprit)
			}
		})
	}
}
