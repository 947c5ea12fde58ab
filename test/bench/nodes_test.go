package bench

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func BenchmarkNoisyNeighbour(b *testing.B) {
	lab.RequireRealNodes(b)
	const runs = 20
	s := stack.New(b, lab.Options{}, stack.Options{DefaultScheduler: true})
	nodes, err := s.AddRealPool(b.Context(), 2)
	s.Must(err)
	// The two request the same, so requests cannot tell their nodes apart.
	for i, script := range []string{"while :; do :; done", "sleep 3600"} {
		neighbour := stack.OrdinaryPod(fmt.Sprint("neighbour-", i))
		neighbour.Spec.NodeName = nodes[i].Name
		neighbour.Spec.Containers[0].Command = []string{"sh", "-c", script}
		neighbour.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("100m"),
		}
		s.Create(neighbour)
	}
	template := stack.Script("sysbench cpu --time=3 run")
	report := func(who string, values []float64, besideHog int) float64 {
		mean, deviation := stat.MeanStdDev(values, nil)
		b.Logf("%s: %.0f", who, values)
		b.ReportMetric(float64(besideHog), who+"-beside-hog")
		b.ReportMetric(100*deviation/mean, who+"-CV%")
		return deviation / mean
	}

	var values []float64
	landed := map[string]int{}
	for i := range runs {
		node, value := runPlainJob(s, fmt.Sprint("plain-", i), template)
		values = append(values, value)
		landed[node]++
	}
	plain := report("plain", values, landed[nodes[0].Name])

	benchmark := s.Benchmark("quiet", fmt.Sprintf("repetitions: %d\nparallelism: 1", runs))
	benchmark.Spec.Workload.Template = template
	s.Create(benchmark)
	// Each wait has its own timeout, so there is one for each trial.
	for benchmark.Status.Trials.Succeeded < runs {
		finished := benchmark.Status.Trials.Finished()
		s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Finished() > finished })
	}
	values = nil
	landed = map[string]int{}
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		if trial.Status.Outcome == v1alpha1.OutcomeSucceeded {
			values = append(values, trial.Status.Metrics[0].Value)
			landed[trial.Status.Nodes[0].Name]++
		}
	}
	b.ReportMetric(report("ours", values, landed[nodes[0].Name])/plain, "CV/plain")
	b.ReportMetric(float64(benchmark.Status.Trials.Disturbed), "ours-rerun")
}

func runPlainJob(s stack.T, name, template string) (node string, value float64) {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	s.Must(yaml.UnmarshalStrict([]byte(template), &job.Spec))
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	s.Create(job)
	var pods corev1.PodList
	s.Eventually(func() error {
		if err := s.Client.List(s.Context(), &pods, client.MatchingLabels{batchv1.JobNameLabel: name}); err != nil {
			return err
		}
		if len(pods.Items) == 0 || pods.Items[0].Status.Phase != corev1.PodSucceeded {
			return fmt.Errorf("%s has not ended", name)
		}
		return nil
	})
	pod := pods.Items[0]
	log, err := s.Clientset.CoreV1().Pods(job.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(s.Context())
	s.Must(err)
	_, metrics, err := parse.Log(bytes.NewReader(log), parse.Options{})
	s.Must(err)
	return pod.Spec.NodeName, metrics[0].Value
}

// The gap runs from a pod's success to the next trial's bind,
// less the time from the new run's request to Ready.
func BenchmarkGapBetweenTrials(b *testing.B) {
	lab.RequireRealNodes(b)
	s := stack.New(b, lab.Options{}, stack.Options{})
	_, err := s.AddRealPool(b.Context(), 1)
	s.Must(err)
	fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	pods, err := s.Client.Watch(b.Context(), &corev1.PodList{}, fromCache)
	s.Must(err)
	benches, err := s.Client.Watch(b.Context(), &v1alpha1.BenchNodeList{}, fromCache)
	s.Must(err)
	s.Create(s.Benchmark("gaps", "matrix: {step: {from: 1, to: 4}}\ncompare: [step]\nrepetitions: 4\nparallelism: 1"))

	var gaps, checks []float64
	var done, preparing time.Time
	var check time.Duration
	seen := map[string]bool{}
	first := func(event string) bool {
		isNew := !seen[event]
		seen[event] = true
		return isNew
	}
	for len(gaps) < 15 {
		select {
		case event := <-benches.ResultChan():
			if run := event.Object.(*v1alpha1.BenchNode).Status.Run; run != nil && first("preparing "+run.ID) {
				preparing = time.Now()
			} else if run != nil && run.Phase == v1alpha1.RunReady && first("ready "+run.ID) {
				check = time.Since(preparing)
			}
		case event := <-pods.ResultChan():
			pod := event.Object.(*corev1.Pod)
			if pod.Status.Phase == corev1.PodSucceeded && first("done "+pod.Name) {
				done = time.Now()
			}
			if pod.Spec.NodeName != "" && first("bound "+pod.Name) && !done.IsZero() {
				gaps = append(gaps, (time.Since(done) - check).Seconds())
				checks = append(checks, check.Seconds())
			}
		case <-time.After(time.Minute):
			b.Fatal("nothing has happened for a minute")
		}
	}
	b.ReportMetric(quantile(0.5, gaps), "gap-p50-s")
	b.ReportMetric(quantile(0.5, checks), "idle-check-p50-s")
}
