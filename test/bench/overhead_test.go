package bench

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

const (
	trialsInBlock = 10
	oneSecond     = "sleep 1"
	// maxOverhead is the most that a block may take, as a multiple of its Jobs' time under the plain scheduler.
	maxOverhead = 1.15
)

func BenchmarkBlockOfShortTrials(b *testing.B) {
	lab.RequireRealNodes(b)
	s := stack.New(b, lab.Options{}, stack.Options{DefaultScheduler: true})
	nodes, err := s.AddRealNodes(b.Context(), lab.NodeOptions{Labels: stack.Pool()})
	s.Must(err)
	_, err = s.StartAgent(b.Context(), nodes[0].Name, lab.AgentOptions{DefaultLimits: true})
	s.Must(err)
	runJobsInTurn(s, "warm-up", 1)

	var plain, ours time.Duration
	const rounds = 3
	for round := range rounds {
		plain += runJobsInTurn(s, fmt.Sprint("plain-", round), trialsInBlock)
		awaitQuiet(s, nodes[0].Name)
		ours += runBlock(s, fmt.Sprint("ours-", round))
	}
	ratio := ours.Seconds() / plain.Seconds()
	b.ReportMetric(plain.Seconds()/rounds/trialsInBlock, "plain-s/job")
	b.ReportMetric(ours.Seconds()/rounds/trialsInBlock, "ours-s/trial")
	b.ReportMetric(ratio, "ours/plain")
	if ratio > maxOverhead {
		b.Errorf("a block takes %.2f times as long as its Jobs (%s and %s), and the target is %g", ratio, ours, plain, maxOverhead)
	}
}

func awaitQuiet(s stack.T, node string) {
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: node}}
	s.Eventually(func() error {
		if err := s.Refresh(bench); err != nil {
			return err
		}
		if !meta.IsStatusConditionTrue(bench.Status.Conditions, v1alpha1.ConditionQuiet) {
			return fmt.Errorf("the node is not quiet: %v", bench.Status.Conditions)
		}
		return nil
	})
}

// runJobsInTurn creates each Job as soon as a watch shows that the one before is complete.
func runJobsInTurn(s stack.T, prefix string, count int) time.Duration {
	started := time.Now()
	for i := range count {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprint(prefix, "-", i)}}
		s.Must(yaml.UnmarshalStrict([]byte(stack.Script(oneSecond)), &job.Spec))
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		s.Create(job)
		watchUntil(s, &batchv1.JobList{}, job, func(job *batchv1.Job) bool { return job.Status.CompletionTime != nil })
	}
	return time.Since(started)
}

// runBlock returns the time from a Benchmark's creation until it has finished.
func runBlock(s stack.T, name string) time.Duration {
	benchmark := s.Benchmark(name, fmt.Sprintf("matrix: {step: {from: 1, to: %d}}\ncompare: [step]\nrepetitions: 1", trialsInBlock))
	benchmark.Spec.Workload.Template = stack.Script(oneSecond)
	started := time.Now()
	s.Create(benchmark)
	watchUntil(s, &v1alpha1.BenchmarkList{}, benchmark, func(benchmark *v1alpha1.Benchmark) bool {
		return meta.IsStatusConditionTrue(benchmark.Status.Conditions, v1alpha1.ConditionFinished)
	})
	took := time.Since(started)
	if trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded); len(trials) > trialsInBlock {
		s.Logf("%s repeated %d trial(s)", name, len(trials)-trialsInBlock)
	}
	s.AwaitFree("")
	return took
}

// watchUntil follows one object from the version that it has, which times its change better than polling does.
func watchUntil[T client.Object](s stack.T, kind client.ObjectList, object T, isDone func(T) bool) {
	changes, err := s.Client.Watch(s.Context(), kind, &client.ListOptions{
		Namespace: object.GetNamespace(),
		Raw: &metav1.ListOptions{
			FieldSelector:   "metadata.name=" + object.GetName(),
			ResourceVersion: object.GetResourceVersion(),
			TimeoutSeconds:  new(int64(300)),
		},
	})
	s.Must(err)
	defer changes.Stop()
	for change := range changes.ResultChan() {
		if changed, ok := change.Object.(T); ok && isDone(changed) {
			return
		}
	}
	s.Fatalf("%s did not end", object.GetName())
}
