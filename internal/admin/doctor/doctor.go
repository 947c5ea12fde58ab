// Package doctor checks an installation of the chart, and names the fix for each fault. It changes nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/admin/certs"
	"github.com/quietbench/quietbench/internal/admin/install"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Finding is the result of one check. It has passed if there is no Problem.
type Finding struct {
	Check   string `json:"check"`
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// fault is a problem whose fix is known.
type fault struct{ problem, fix string }

func (f *fault) Error() string { return f.problem }

const (
	reinstall = "install or upgrade the chart: see docs/install.md"
	// leasePatience is several times what a change of leader takes.
	leasePatience = time.Minute
)

type doctor struct {
	client client.Client
	// namespace is the installation's, which the webhooks tell.
	namespace        string
	clusterScheduler bool
}

// Examine runs the checks. It stops after one that the others build on.
func Examine(ctx context.Context, c client.Client) []Finding {
	d := &doctor{client: c}
	var findings []Finding
	for _, check := range []struct {
		name  string
		run   func(context.Context) error
		basic bool
	}{
		{"kinds", d.kinds, true},
		{"webhooks registered", d.registered, true},
		{"servers", d.servers, false},
		{"certificates", d.certificates, false},
		{"pod webhook", d.podWebhook, false},
		{"Benchmark webhook", d.benchmarkWebhook, false},
		{"planner", func(ctx context.Context) error { return d.leader(ctx, "planner") }, false},
		{"scheduler", d.scheduler, false},
		{"pool", d.pool, false},
		{"nodes restored", d.restored, false},
		{"holds allowed", d.undrained, false},
	} {
		finding := Finding{Check: check.name}
		err := check.run(ctx)
		if known, ok := errors.AsType[*fault](err); ok {
			finding.Problem, finding.Fix = known.problem, known.fix
		} else if err != nil {
			finding.Problem, finding.Fix = err.Error(), "check your kubeconfig, and run this as an administrator"
		}
		if findings = append(findings, finding); err != nil && check.basic {
			break
		}
	}
	return findings
}

// get reads an object that the chart makes.
func (d *doctor) get(ctx context.Context, name string, object client.Object) error {
	err := d.client.Get(ctx, client.ObjectKey{Namespace: d.namespace, Name: name}, object)
	if apierrors.IsNotFound(err) {
		return &fault{err.Error(), reinstall}
	}
	return err
}

func (d *doctor) logs(container string) string {
	return fmt.Sprintf("read kubectl -n %s logs deployment/quietbench -c %s", d.namespace, container)
}

func (d *doctor) kinds(context.Context) error {
	for _, kind := range []string{"Benchmark", "Trial", "BenchNode", "TuningProfile", "SearchSpace", "WorkloadKind"} {
		_, err := d.client.RESTMapper().RESTMapping(v1alpha1.GroupVersion.WithKind(kind).GroupKind(), v1alpha1.GroupVersion.Version)
		if meta.IsNoMatchError(err) {
			return &fault{"the cluster has no kind " + kind, reinstall}
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (d *doctor) registered(ctx context.Context) error {
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	if err := cmp.Or(d.get(ctx, certs.WebhookName, &mutating), d.get(ctx, certs.WebhookName, &validating)); err != nil {
		return err
	}
	if len(validating.Webhooks) == 0 || validating.Webhooks[0].ClientConfig.Service == nil {
		return &fault{"the webhooks name no Service", reinstall}
	}
	d.namespace = validating.Webhooks[0].ClientConfig.Service.Namespace
	return nil
}

func (d *doctor) servers(ctx context.Context) error {
	var deployment appsv1.Deployment
	if err := d.get(ctx, "quietbench", &deployment); err != nil {
		return err
	}
	d.clusterScheduler = !slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, func(c corev1.Container) bool { return c.Name == "scheduler" })
	switch ready, wanted := deployment.Status.ReadyReplicas, *deployment.Spec.Replicas; {
	case wanted == 0:
		return &fault{"there are no replicas", fmt.Sprintf("kubectl -n %s scale deployment/quietbench --replicas=2", d.namespace)}
	case ready < wanted:
		return &fault{
			fmt.Sprintf("%d of %d replicas are ready", ready, wanted),
			fmt.Sprintf("read kubectl -n %s describe pods -l app.kubernetes.io/component=server; if the image cannot be pulled, set image.repository", d.namespace),
		}
	}
	return nil
}

func (d *doctor) certificates(ctx context.Context) error {
	var secret corev1.Secret
	if err := d.get(ctx, certs.SecretName, &secret); err != nil {
		return err
	}
	fix := d.logs("certs") + ", or cert-manager's events"
	chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return &fault{"the Secret " + secret.Name + " has no certificate", fix}
	}
	if end := chain[0].NotAfter; time.Until(end) < end.Sub(chain[0].NotBefore)/4 {
		return &fault{"the certificate ends at " + end.Format(time.RFC3339) + " and has not been renewed", fix}
	}
	return nil
}

// unanswered explains an error that the API server got from a webhook.
func unanswered(err error) error {
	if !apierrors.IsInternalError(err) {
		return err
	}
	return &fault{err.Error(), "if the servers are ready, let the API server reach their ports 9443 and 9444: see your firewall and networkPolicy.controlPlane"}
}

func (d *doctor) podWebhook(ctx context.Context) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace, GenerateName: "doctor-", Labels: map[string]string{v1alpha1.LabelBenchmark: "doctor"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}
	if err := d.client.Create(ctx, pod, client.DryRunAll); err != nil {
		return unanswered(err)
	}
	if !marking.ToleratesReservation(&pod.Spec) {
		return &fault{"a benchmark pod was not marked", reinstall}
	}
	return nil
}

func (d *doctor) benchmarkWebhook(ctx context.Context) error {
	broken := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace, GenerateName: "doctor-"}}
	broken.Spec.Workload.Template = "{{"
	switch err := d.client.Create(ctx, broken, client.DryRunAll); {
	case err == nil:
		return &fault{"a broken Benchmark was accepted, so authors' rights are not checked either", reinstall}
	case !strings.Contains(err.Error(), "workload.template"):
		return unanswered(err)
	}
	return nil
}

func (d *doctor) leader(ctx context.Context, container string) error {
	lease, err := kube.Find[coordinationv1.Lease](ctx, d.client, client.ObjectKey{Namespace: d.namespace, Name: "quietbench-" + container})
	if err == nil && (lease == nil || lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > leasePatience) {
		return &fault{"no " + container + " leads", d.logs(container)}
	}
	return err
}

// scheduler can judge the cluster's own only by what it says of waiting pods.
func (d *doctor) scheduler(ctx context.Context) error {
	if !d.clusterScheduler {
		return d.leader(ctx, "scheduler")
	}
	var pods corev1.PodList
	err := d.client.List(ctx, &pods, client.HasLabels{v1alpha1.LabelBenchmark}, client.MatchingFields{"spec.nodeName": ""})
	for _, pod := range pods.Items {
		for _, condition := range pod.Status.Conditions {
			switch {
			case strings.Contains(condition.Message, "Insufficient "+string(v1alpha1.ResourceSlot)):
				return &fault{"the cluster's scheduler does not know the extender", "add the ConfigMap quietbench-scheduler to its configuration: see docs/install.md"}
			case condition.Reason == corev1.PodReasonSchedulerError && strings.Contains(condition.Message, "/filter"):
				return &fault{condition.Message, "check scheduler.extenderURL, and copy the scheduler's certificates again: see docs/install.md"}
			}
		}
	}
	return err
}

func (d *doctor) pool(ctx context.Context) error {
	var nodes corev1.NodeList
	var benches v1alpha1.BenchNodeList
	if err := cmp.Or(d.client.List(ctx, &nodes, client.HasLabels{v1alpha1.LabelPool}), d.client.List(ctx, &benches)); err != nil {
		return err
	}
	if len(nodes.Items) == 0 {
		return &fault{"no node is in a pool", "kubectl label node NODE " + v1alpha1.LabelPool + "=default"}
	}
	reporting := map[string]bool{}
	for _, bench := range benches.Items {
		reporting[bench.Name] = benchnode.BackendOf(&bench, time.Now()) != ""
	}
	var silent []string
	for _, node := range nodes.Items {
		if !reporting[node.Name] {
			silent = append(silent, node.Name)
		}
	}
	if len(silent) == 0 {
		return nil
	}
	return &fault{
		"nothing tunes or measures " + strings.Join(silent, ", "),
		fmt.Sprintf("read kubectl -n %s describe daemonset quietbench-agent; its namespace needs the label pod-security.kubernetes.io/enforce=privileged", d.namespace),
	}
}

func (d *doctor) restored(ctx context.Context) error {
	var benches v1alpha1.BenchNodeList
	err := d.client.List(ctx, &benches)
	var failures, unconfirmed []string
	for _, bench := range benches.Items {
		hold := bench.Spec.Hold
		if failure := benchnode.RestoreFailure(&bench); failure != "" {
			failures = append(failures, bench.Name+": "+failure)
		} else if now := time.Now(); hold != nil && hold.Releasing && benchnode.BackendOf(&bench, now) == "" && bench.Spec.Run == nil && !benchnode.Restored(&bench, now) {
			unconfirmed = append(unconfirmed, bench.Name)
		}
	}
	switch {
	case len(failures) > 0:
		return &fault{strings.Join(failures, "; "), "make the setting writable, or reboot the node"}
	case len(unconfirmed) > 0:
		return &fault{"no agent is there to put back " + strings.Join(unconfirmed, ", "), "start the agent there, which needs the label " + v1alpha1.LabelPool}
	}
	return err
}

func (d *doctor) undrained(ctx context.Context) error {
	binding, err := kube.Find[admissionv1.ValidatingAdmissionPolicyBinding](ctx, d.client, client.ObjectKey{Name: install.DrainPolicy})
	if binding != nil {
		return &fault{"quietbench is drained", "quietbench drain --undo"}
	}
	return err
}
