package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/logs/archive"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

func testFailures(s stack.T) {
	benchmark := rated(s, "failing", 4, "{{ .script }}", `
matrix: {script: [exit 3, echo no number, sleep, unpullable, echo rate 5]}
repetitions: 1
timeout: 8s
stopAfterFailures: 0`)
	s.Create(benchmark)
	var got []string
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed) {
		got = append(got, fmt.Sprintf("%s: %s %d", trial.Spec.Variant, trial.Status.Reason, len(trial.Status.Metrics)))
		if strings.Contains(trial.Spec.Variant, "exit") {
			contains(s, trial.Status.Message+trial.Status.LogTail, "exited with 3", "something broke")
		}
	}
	slices.Sort(got)
	want(s, "reasons", got,
		`script="echo no number": NoMetrics 0`, `script="echo rate 5":  1`, `script="exit 3": WorkloadFailed 0`,
		"script=sleep: Timeout 0", "script=unpullable: WorkloadFailed 0")
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("failing")
}

func testEarlyStop(s stack.T) {
	benchmark := rated(s, "all-fail", 1, "exit 1", "repetitions: 20\nretries: 1\nparallelism: 1")
	s.Create(benchmark)
	var got []string
	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed) {
		got = append(got, fmt.Sprintf("block %d attempt %d", trial.Spec.Block, trial.Spec.Attempt))
	}
	want(s, "trials", got, "block 0 attempt 0", "block 0 attempt 1", "block 1 attempt 0")
	contains(s, benchmark.Status.Message, "the first 3 trials all failed", "exited with 1")
}

func testBlockedTrials(s stack.T) {
	const spec = "repetitions: 1\ntimeout: 10s\n"
	sized := rated(s, "sized", 1, "echo rate 1", spec+"matrix: {memory: [1Pi, 1Mi]}")
	sized.Spec.Workload.Template += "      resources: {requests: {memory: {{ .memory }} }}\n"
	rationed := rated(s, "rationed", 1, "echo rate 1", spec)
	rationed.Namespace = "rationed"
	s.Must(s.CreateNamespace(s.Context(), "rationed"))
	none := corev1.ResourceList{"count/jobs.batch": resource.MustParse("0")}
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: "rationed", Name: "none"},
		Spec:       corev1.ResourceQuotaSpec{Hard: none},
	}
	s.Create(quota)
	s.Must(s.Client.Status().Patch(s.Context(), quota, client.RawPatch(types.MergePatchType,
		[]byte(`{"status": {"hard": {"count/jobs.batch": "0"}, "used": {"count/jobs.batch": "0"}}}`))))
	s.Create(sized, rationed)

	s.AwaitStatus(rationed, func(status v1alpha1.BenchmarkStatus) bool {
		return status.Phase == v1alpha1.BenchmarkRunning && strings.Contains(status.Message, "exceeded quota")
	})
	var got []string
	trials := s.AwaitFinished(sized, v1alpha1.BenchmarkFailed)
	trials = append(trials, s.AwaitFinished(rationed, v1alpha1.BenchmarkFailed)...)
	for _, trial := range trials {
		got = append(got, string(trial.Status.Outcome)+" "+trial.Status.Reason)
	}
	slices.Sort(got)
	want(s, "outcomes", got, "Failed NoSuitableNode", "Failed WorkloadRefused", "Succeeded ")
	contains(s, sized.Status.Message, "memory=1Pi", "too small")
}

func createRestrictedNamespace(s stack.T, name string) {
	s.Must(s.CreateNamespace(s.Context(), name))
	s.Patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		"metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
}

func testRefusedPods(s stack.T) {
	const spec = "repetitions: 1"
	createRestrictedNamespace(s, "restricted")
	insecure := rated(s, "insecure", 1, "echo rate 1", spec)
	insecure.Namespace = "restricted"
	nameless := rated(s, "nameless", 1, "echo rate 1", spec)
	nameless.Spec.Workload.Template += "    serviceAccountName: absent\n"
	unclaimed := rated(s, "unclaimed", 1, "echo rate 1", spec)
	unclaimed.Spec.Workload.Template += "    volumes: [{name: data, persistentVolumeClaim: {claimName: absent}}]\n"
	causes := map[*v1alpha1.Benchmark]string{
		insecure:  `violates PodSecurity "restricted:latest"`,
		nameless:  `serviceaccount "absent" not found`,
		unclaimed: `persistentvolumeclaim "absent" not found`,
	}
	s.Create(insecure, nameless, unclaimed)
	for benchmark, cause := range causes {
		awaitCause(s, benchmark, cause)
		s.Patch(benchmark, "spec: {timeout: 10s}")
	}
	for benchmark, cause := range causes {
		s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
		contains(s, benchmark.Status.Message, cause)
	}
}

func awaitCause(s stack.T, benchmark *v1alpha1.Benchmark, cause string) {
	s.Helper()
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
		return status.Phase == v1alpha1.BenchmarkRunning && strings.Contains(status.Message, cause)
	})
	contains(s, benchmark.Status.Message, "the trial ends if this lasts 5m0s")
}

func testFailedMount(s stack.T) {
	const message = `secret "absent" not found`
	benchmark := rated(s, "unmounted", 1, "stuck", "repetitions: 1")
	s.Create(benchmark)
	trial := awaitRunning(s, benchmark)
	var pods corev1.PodList
	s.Must(s.Client.List(s.Context(), &pods, client.MatchingLabels{v1alpha1.LabelTrial: trial.Name}))
	pod := pods.Items[0]
	// A simulated kubelet writes no Events.
	s.Create(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name + ".mount"},
		InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Type:           corev1.EventTypeWarning,
		Reason:         "FailedMount",
		Message:        message,
		LastTimestamp:  metav1.Now(),
	})
	awaitCause(s, benchmark, message)
	s.Remove(benchmark)
}

func testDryRunWarnings(s stack.T) {
	createRestrictedNamespace(s, "warned")
	benchmark := s.Benchmark("warned", "")
	benchmark.Namespace = "warned"
	config := rest.CopyConfig(s.Config)
	var warnings strings.Builder
	config.WarningHandlerWithContext = nil
	config.WarningHandler = rest.NewWarningWriter(&warnings, rest.WarningWriterOptions{})
	author, err := client.New(config, client.Options{Scheme: kube.Scheme})
	s.Must(err)
	s.Eventually(func() error {
		if err := author.Create(s.Context(), benchmark.DeepCopy(), client.DryRunAll); err != nil {
			return err
		}
		if !strings.Contains(warnings.String(), "would violate PodSecurity") {
			return fmt.Errorf("the warnings are %q", warnings.String())
		}
		return nil
	})
}

func testEveryNodeOutage(s stack.T) {
	benchmark := rated(s, "outage", 2, "sleep", "everyNode: true\nrepetitions: 1")
	benchmark.Spec.Placement.Nodes = 2
	s.Create(benchmark)
	s.Eventually(func() error {
		hasStarted := func(trial v1alpha1.Trial) bool { return trial.Status.StartTime != nil }
		if !slices.ContainsFunc(s.Trials(benchmark), hasStarted) {
			return errors.New("no trial runs")
		}
		return nil
	})
	s.Patch(node("outage-1"), "spec: {unschedulable: true}")
	s.Must(s.Client.DeleteAllOf(s.Context(), &corev1.Pod{},
		client.InNamespace(benchmark.Namespace), client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}))
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
		return status.Trials.Disturbed > 0 && status.Phase == v1alpha1.BenchmarkBlocked
	})
	s.Remove(benchmark)
}

func testLeftoverWorkload(s stack.T) {
	benchmark := rated(s, "leftover", 1, "sleep", "repetitions: 1")
	s.Create(benchmark)
	awaitRunning := func(except types.UID) (trial v1alpha1.Trial) {
		s.Eventually(func() error {
			trials := s.Trials(benchmark)
			if len(trials) > 0 && trials[0].UID != except && trials[0].Status.StartTime != nil {
				trial = trials[0]
				return nil
			}
			return errors.New("no new trial runs")
		})
		return trial
	}
	first := awaitRunning("")
	s.Must(s.Client.Delete(s.Context(), &first, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	second := awaitRunning(first.UID)
	if second.Name != first.Name || second.Status.Workload.UID == first.Status.Workload.UID {
		s.Errorf("%s with %v was followed by %s with %v",
			first.Name, first.Status.Workload, second.Name, second.Status.Workload)
	}
	s.Remove(benchmark)
	s.AwaitNoWorkloads(benchmark)
}

func testDisturbed(s stack.T) {
	benchmark := rated(s, "drifted", 1, "sleep", "profiles: [steady]\nrepetitions: 1\nreruns: 1")
	agent := startAgent(s, "drifted-0")
	s.Create(profile("steady", v1alpha1.Settings{"sysctl.vm.swappiness": "3"}), benchmark)
	first := awaitRunning(s, benchmark)
	s.Must(agent.Write(swappiness, "77"))
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Disturbed == 1 })
	if second := awaitRunning(s, benchmark); second.Spec.Attempt != 1 {
		s.Errorf("the next trial is attempt %d", second.Spec.Attempt)
	}
	s.Must(agent.Restart())
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
	if len(trials) != 2 || trials[0].Name != first.Name || trials[1].Status.Outcome != v1alpha1.OutcomeDisturbed {
		s.Fatalf("the trials are %+v", trials)
	}
	contains(s, trials[0].Status.Message, "swappiness")
	s.AwaitFree("drifted")
}

func testNodeLoss(s stack.T) {
	benchmark := rated(s, "lost", 2, "sleep", "repetitions: 1")
	s.Create(benchmark)
	first := awaitRunning(s, benchmark)
	gone := first.Status.Nodes[0].Name
	s.Remove(node(gone))
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Disturbed == 1 })
	s.Must(s.Refresh(&first))
	second := awaitRunning(s, benchmark)
	if first.Status.Reason != v1alpha1.ReasonNodeLost || second.Status.Nodes[0].Name == gone {
		s.Errorf("the first trial ended with %q, and the second runs on %s",
			first.Status.Reason, second.Status.Nodes[0].Name)
	}
	awaitGone(s, benchNode(gone))
}

func testArchive(s stack.T, directory string) {
	s.Must(s.CreateNamespace(s.Context(), "archived"))
	benchmark := rated(s, "archived", 1, "{{ .script }}",
		"matrix: {script: [echo rate 42, echo rate 43, sleep]}\nrepetitions: 1\ntimeout: 8s")
	benchmark.Namespace = "archived"
	// A file where the namespace's directory must go makes each upload fail.
	key := archive.Key(&v1alpha1.Trial{
		ObjectMeta: metav1.ObjectMeta{Namespace: "archived", Name: "t"},
		Spec:       v1alpha1.TrialSpec{Benchmark: "archived"},
	})
	obstacle := filepath.Join(directory, filepath.Dir(filepath.Dir(key)))
	s.Must(os.MkdirAll(filepath.Dir(obstacle), 0o755))
	s.Must(os.WriteFile(obstacle, nil, 0o600))
	s.Create(benchmark)
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
	warnings := strings.Join(benchmark.Status.Warnings, "")
	contains(s, warnings, "the logs of 3 trial(s) are not archived yet", "not a directory")
	// The Job that timed out must go, or it would keep the node.
	s.AwaitFree("archived")
	var jobs batchv1.JobList
	s.Must(s.Client.List(s.Context(), &jobs, client.InNamespace("archived")))
	if len(jobs.Items) != 2 {
		s.Errorf("%d Jobs are left while their logs are not archived, want 2", len(jobs.Items))
	}
	s.Must(os.Remove(obstacle))
	s.Eventually(func() error {
		if slices.ContainsFunc(s.Trials(benchmark), func(t v1alpha1.Trial) bool { return t.Status.Log == "" }) {
			return errors.New("a log is not archived")
		}
		return nil
	})
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return len(status.Warnings) == 0 })
	s.AwaitNoWorkloads(benchmark)
	contains(s, s.Output("", "results", "archived", "-n", "archived", "--reparse", "-o", "csv"), "42")
}
