package lab

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// PodRun is what a pod does on a simulated node. All its containers do the same.
type PodRun struct {
	// Duration is how long it runs. With UntilDeleted it never ends by itself.
	Duration     time.Duration
	UntilDeleted bool
	ExitCode     int32
	// Reason is the containers' reason for ending, such as OOMKilled. By default the exit code decides.
	Reason string
	// Log is printed as the pod starts.
	Log string
	// Waiting, if set, keeps the pod Pending with this reason, such as ImagePullBackOff.
	Waiting string
}

// simulator stands in for the kubelets of all simulated nodes.
type simulator struct {
	clientset kubernetes.Interface
	address   *net.TCPAddr
	behaviour atomic.Pointer[func(*corev1.Pod) PodRun]
	nodes     sync.Map // by name
	pods      sync.Map // UID to *simulatedPod
	logs      sync.Map // "namespace/name" to *podLog
	lastIP    atomic.Uint32
}

type simulatedPod struct {
	deleted context.CancelFunc
}

func (c *Cluster) ensureSimulator() *simulator {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.simulator != nil {
		return c.simulator
	}
	s := &simulator{clientset: c.Clientset}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", s.serveLog)
	server := httptest.NewTLSServer(mux)
	c.cleanups = append(c.cleanups, func() error {
		server.CloseClientConnections()
		server.Close()
		return nil
	})
	s.address = server.Listener.Addr().(*net.TCPAddr)
	c.simulator = s
	return s
}

// SimulateKubelets runs the pods that are bound to simulated nodes, serves
// their logs and finishes their deletions. behaviour is called once for each
// pod, concurrently. A later call replaces it for the pods that follow.
func (c *Cluster) SimulateKubelets(behaviour func(*corev1.Pod) PodRun) error {
	s := c.ensureSimulator()
	previous := s.behaviour.Swap(&behaviour)
	if previous != nil {
		// The informer is running already.
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.onClose(func() error { cancel(); return nil })
	informer := coreinformers.NewFilteredPodInformer(c.Clientset, metav1.NamespaceAll, 0, nil,
		func(o *metav1.ListOptions) { o.FieldSelector = "spec.nodeName!=" })
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { s.observe(ctx, object.(*corev1.Pod)) },
		UpdateFunc: func(old, object any) {
			if old.(*corev1.Pod).UID != object.(*corev1.Pod).UID {
				s.forget(old.(*corev1.Pod))
			}
			s.observe(ctx, object.(*corev1.Pod))
		},
		DeleteFunc: func(object any) {
			if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = tombstone.Obj
			}
			s.forget(object.(*corev1.Pod))
		},
	})
	go informer.RunWithContext(ctx)
	return err
}

func (s *simulator) observe(ctx context.Context, pod *corev1.Pod) {
	if _, ours := s.nodes.Load(pod.Spec.NodeName); !ours {
		return
	}
	known, ok := s.pods.Load(pod.UID)
	if !ok {
		alive, deleted := context.WithCancel(ctx)
		known = &simulatedPod{deleted: deleted}
		s.pods.Store(pod.UID, known)
		go s.runUntilDeleted(ctx, alive.Done(), pod.DeepCopy())
	}
	if pod.DeletionTimestamp != nil {
		known.(*simulatedPod).deleted()
	}
}

func (s *simulator) forget(pod *corev1.Pod) {
	if known, ok := s.pods.LoadAndDelete(pod.UID); ok {
		known.(*simulatedPod).deleted()
	}
}

// runUntilDeleted takes a pod from its binding to its deletion.
func (s *simulator) runUntilDeleted(ctx context.Context, deleted <-chan struct{}, pod *corev1.Pod) {
	if pod.Status.Phase == corev1.PodPending {
		log := &podLog{ended: make(chan struct{})}
		defer s.logs.CompareAndDelete(logKey(pod.Namespace, pod.Name), log)
		s.run(ctx, deleted, pod, log)
	}
	<-deleted
	retryRequest(ctx, func() error {
		return s.clientset.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
		})
	})
}

func (s *simulator) run(ctx context.Context, deleted <-chan struct{}, pod *corev1.Pod, log *podLog) {
	run := (*s.behaviour.Load())(pod)
	started := metav1.Now()
	status := corev1.PodStatus{StartTime: &started, HostIP: s.address.IP.String(), PodIP: s.nextPodIP()}
	report := func(phase corev1.PodPhase, state corev1.ContainerState) {
		status.Phase = phase
		s.report(ctx, pod, status, state)
	}

	var finished, overdue <-chan time.Time
	if seconds := pod.Spec.ActiveDeadlineSeconds; seconds != nil {
		overdue = time.After(time.Duration(*seconds) * time.Second)
	}
	if run.Waiting != "" {
		report(corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: run.Waiting}})
	} else {
		log.text = run.Log
		log.printed = started.Time
		s.logs.Store(logKey(pod.Namespace, pod.Name), log)
		report(corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}})
		if !run.UntilDeleted {
			finished = time.After(run.Duration)
		}
	}

	const terminated = 128 + 15
	end := &corev1.ContainerStateTerminated{StartedAt: started, ExitCode: terminated}
	select {
	case <-finished:
		end.ExitCode = run.ExitCode
	case <-overdue:
		status.Reason = "DeadlineExceeded"
	case <-deleted:
	}
	close(log.ended)
	phase := corev1.PodSucceeded
	end.Reason = cmp.Or(run.Reason, "Completed")
	if end.ExitCode != 0 {
		phase = corev1.PodFailed
		end.Reason = cmp.Or(run.Reason, "Error")
	}
	end.FinishedAt = metav1.Now()
	report(phase, corev1.ContainerState{Terminated: end})
}

func (s *simulator) nextPodIP() string {
	n := s.lastIP.Add(1)
	return net.IPv4(127, 1+byte(n>>16), byte(n>>8), byte(n)).String()
}

// report writes the status, with every container in the same state.
func (s *simulator) report(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus, state corev1.ContainerState) {
	running := state.Running != nil
	ready := corev1.ConditionFalse
	if running {
		ready = corev1.ConditionTrue
	}
	for _, kind := range []corev1.PodConditionType{corev1.PodReady, corev1.ContainersReady} {
		condition := corev1.PodCondition{Type: kind, Status: ready, LastTransitionTime: metav1.Now()}
		status.Conditions = append(status.Conditions, condition)
	}
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, State: state, Ready: running, Started: &running, Image: container.Image,
			ImageID: fmt.Sprintf("%s@sha256:%x", container.Image, sha256.Sum256([]byte(container.Image))),
		})
	}
	retryRequest(ctx, func() error {
		// The UID keeps the patch off a later pod of the same name.
		patch, err := json.Marshal(struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
			Status   corev1.PodStatus  `json:"status"`
		}{Metadata: metav1.ObjectMeta{UID: pod.UID}, Status: status})
		if err != nil {
			return err
		}
		pods := s.clientset.CoreV1().Pods(pod.Namespace)
		_, err = pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
		return err
	})
}

// retryRequest repeats a request until it succeeds or its pod is gone, so pods outlive a restart of the API server.
func retryRequest(ctx context.Context, request func() error) {
	_ = wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(context.Context) (bool, error) {
		err := request()
		podIsGone := apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsInvalid(err)
		return err == nil || podIsGone, nil
	})
}
