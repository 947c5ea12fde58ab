package lab

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// victimEnv marks the process that TestAKilledLabLeavesNothing kills.
const victimEnv = "QUIETBENCH_LAB_VICTIM"

func TestMain(m *testing.M) {
	if os.Getenv(victimEnv) != "" {
		os.Exit(m.Run())
	}
	Main(m)
}

func newPod(name, node string, command ...string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec: corev1.PodSpec{
			NodeName:      node,
			RestartPolicy: corev1.RestartPolicyNever,
			Containers: []corev1.Container{
				{Name: "main", Image: Image, ImagePullPolicy: corev1.PullNever, Command: command},
			},
		},
	}
}

// awaitObject reads object until it satisfies done.
func awaitObject(t *testing.T, c *Cluster, object client.Object, done func() bool) {
	t.Helper()
	Check(t, Await(t.Context(), func(ctx context.Context) error {
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || done() {
			return err
		}
		return fmt.Errorf("still %+v", object)
	}))
}

func logOf(t *testing.T, c *Cluster, pod string, options corev1.PodLogOptions) string {
	t.Helper()
	log, err := c.Clientset.CoreV1().Pods("default").GetLogs(pod, &options).DoRaw(t.Context())
	Check(t, err)
	return string(log)
}

func TestSimulatedCluster(t *testing.T) {
	c := New(t, Options{})
	ctx := t.Context()
	_, err := c.StartScheduler(ctx, SchedulerConfig{})
	Check(t, err)
	Check(t, c.AddSimulatedNode(ctx, NodeObject("a", nil)))
	Check(t, c.SimulateKubelets(func(pod *corev1.Pod) PodRun {
		if pod.Name == "server" {
			return PodRun{UntilDeleted: true}
		}
		exitCode := int32(len(pod.Spec.Containers[0].Command))
		return PodRun{Duration: 100 * time.Millisecond, ExitCode: exitCode, Log: "one\ntwo\n"}
	}))

	t.Run("a Job completes", func(t *testing.T) {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "job"}}
		job.Spec.Template.Spec = newPod("", "").Spec
		Check(t, c.Client.Create(ctx, job))
		awaitObject(t, c, job, func() bool { return job.Status.CompletionTime != nil })
	})

	t.Run("a pod fails and has a log", func(t *testing.T) {
		pod := newPod("failing", "a", "false")
		Check(t, c.Client.Create(ctx, pod))
		awaitObject(t, c, pod, func() bool { return pod.Status.Phase == corev1.PodFailed })
		if got := logOf(t, c, pod.Name, corev1.PodLogOptions{Follow: true}); got != "one\ntwo\n" {
			t.Errorf("the log is %q", got)
		}
		stamp, _, _ := strings.Cut(logOf(t, c, pod.Name, corev1.PodLogOptions{Timestamps: true}), " ")
		printed, err := time.Parse(time.RFC3339Nano, stamp)
		Check(t, err)
		later := &metav1.Time{Time: printed.Add(time.Second)}
		if got := logOf(t, c, pod.Name, corev1.PodLogOptions{SinceTime: later}); got != "" {
			t.Errorf("the log since a later time is %q", got)
		}
	})

	t.Run("a server runs until deleted", func(t *testing.T) {
		pod := newPod("server", "a")
		Check(t, c.Client.Create(ctx, pod))
		awaitObject(t, c, pod, func() bool { return pod.Status.Phase == corev1.PodRunning && pod.Status.PodIP != "" })
		Check(t, c.Client.Delete(ctx, pod))
		Check(t, Await(ctx, func(ctx context.Context) error {
			if err := c.Client.Get(ctx, client.ObjectKeyFromObject(pod), pod); !apierrors.IsNotFound(err) {
				return fmt.Errorf("the pod is still there: %w", err)
			}
			return nil
		}))
	})

	t.Run("other identities are known and have no rights", func(t *testing.T) {
		user, err := c.UserKubeconfig("alice")
		Check(t, err)
		account, err := c.ServiceAccountKubeconfig(ctx, "default", "robot", "a")
		Check(t, err)
		for name, kubeconfig := range map[string]string{"alice": user, "default:robot": account} {
			config, err := LoadConfig(kubeconfig)
			Check(t, err)
			_, err = kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().List(ctx, metav1.ListOptions{})
			if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), name) {
				t.Errorf("%s got %v", name, err)
			}
		}
	})

	t.Run("only marked pods reach the extender", func(t *testing.T) {
		nobody, err := FreeAddress()
		Check(t, err)
		_, err = c.StartScheduler(ctx, OwnScheduler("http://"+nobody))
		Check(t, err)
		pod := newPod("marked", "")
		pod.Spec.SchedulerName = v1alpha1.SchedulerName
		Check(t, c.Client.Create(ctx, pod))
		awaitObject(t, c, pod, func() bool {
			return strings.Contains(fmt.Sprint(pod.Status.Conditions), nobody+"/filter")
		})
	})

	t.Run("objects outlive the API server", func(t *testing.T) {
		node := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
		Check(t, c.Client.Create(ctx, node))
		Check(t, c.RestartAPIServer(ctx))
		Check(t, c.Client.Get(ctx, client.ObjectKeyFromObject(node), node))
	})
}
