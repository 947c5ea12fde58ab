package doctor

import (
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
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/marking"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// leaseTimeout is several times what a change of leader takes.
const leaseTimeout = time.Minute

// get reads an object that the chart makes.
func (d *doctor) get(ctx context.Context, name string, object client.Object) error {
	err := d.client.Get(ctx, client.ObjectKey{Namespace: d.namespace, Name: name}, object)
	if apierrors.IsNotFound(err) {
		return &fault{problem: err.Error(), fix: reinstall}
	}
	return err
}

func (d *doctor) readLogsOf(container string) string {
	return fmt.Sprintf("read kubectl -n %s logs deployment/quietbench -c %s", d.namespace, container)
}

func (d *doctor) checkKinds(context.Context) error {
	for _, kind := range []string{"Benchmark", "Trial", "BenchNode", "TuningProfile", "SearchSpace", "WorkloadKind"} {
		gvk := v1alpha1.GroupVersion.WithKind(kind)
		_, err := d.client.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
		if meta.IsNoMatchError(err) {
			return &fault{problem: "the cluster has no kind " + kind, fix: reinstall}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkWebhooksRegistered also learns the installation's namespace.
func (d *doctor) checkWebhooksRegistered(ctx context.Context) error {
	var mutating admissionv1.MutatingWebhookConfiguration
	if err := d.get(ctx, certs.WebhookName, &mutating); err != nil {
		return err
	}
	var validating admissionv1.ValidatingWebhookConfiguration
	if err := d.get(ctx, certs.WebhookName, &validating); err != nil {
		return err
	}
	if len(validating.Webhooks) == 0 || validating.Webhooks[0].ClientConfig.Service == nil {
		return &fault{problem: "the webhooks name no Service", fix: reinstall}
	}
	d.namespace = validating.Webhooks[0].ClientConfig.Service.Namespace
	return nil
}

// checkServers also learns which scheduler is used.
func (d *doctor) checkServers(ctx context.Context) error {
	var deployment appsv1.Deployment
	if err := d.get(ctx, "quietbench", &deployment); err != nil {
		return err
	}
	isScheduler := func(c corev1.Container) bool { return c.Name == "scheduler" }
	d.clusterScheduler = !slices.ContainsFunc(deployment.Spec.Template.Spec.Containers, isScheduler)
	ready, wanted := deployment.Status.ReadyReplicas, *deployment.Spec.Replicas
	switch {
	case wanted == 0:
		return &fault{
			problem: "there are no replicas",
			fix:     fmt.Sprintf("kubectl -n %s scale deployment/quietbench --replicas=2", d.namespace),
		}
	case ready < wanted:
		return &fault{
			problem: fmt.Sprintf("%d of %d replicas are ready", ready, wanted),
			fix: fmt.Sprintf("read kubectl -n %s describe pods -l app.kubernetes.io/component=server; "+
				"if the image cannot be pulled, set image.repository", d.namespace),
		}
	}
	return nil
}

func (d *doctor) checkCertificates(ctx context.Context) error {
	var secret corev1.Secret
	if err := d.get(ctx, certs.SecretName, &secret); err != nil {
		return err
	}
	fix := d.readLogsOf("certs") + ", or cert-manager's events"
	chain, err := cert.ParseCertsPEM(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return &fault{problem: "the Secret " + secret.Name + " has no certificate", fix: fix}
	}
	end := chain[0].NotAfter
	if lifetime := end.Sub(chain[0].NotBefore); end.Sub(d.now) < lifetime/4 {
		return &fault{problem: "the certificate ends at " + end.Format(time.RFC3339) + " and has not been renewed", fix: fix}
	}
	return nil
}

// explainWebhookError adds the fix to an error that the API server got when it called a webhook.
func explainWebhookError(err error) error {
	if !apierrors.IsInternalError(err) {
		return err
	}
	return &fault{
		problem: err.Error(),
		fix: "if the servers are ready, let the API server reach the webhooks' target ports in the Service quietbench: " +
			"see your firewall, networkPolicy.controlPlane and server.benchmarkWebhookPort",
	}
}

func (d *doctor) checkPodWebhook(ctx context.Context) error {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    d.namespace,
			GenerateName: "doctor-",
			Labels:       map[string]string{v1alpha1.LabelBenchmark: "doctor"},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}
	if err := d.client.Create(ctx, pod, client.DryRunAll); err != nil {
		return explainWebhookError(err)
	}
	if !marking.ToleratesReservation(&pod.Spec) {
		return &fault{problem: "a benchmark pod was not marked", fix: reinstall}
	}
	return nil
}

func (d *doctor) checkBenchmarkWebhook(ctx context.Context) error {
	broken := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace, GenerateName: "doctor-"}}
	broken.Spec.Workload.Template = "{{"
	err := d.client.Create(ctx, broken, client.DryRunAll)
	if err == nil {
		return &fault{problem: "a broken Benchmark was accepted, so authors' rights are not checked either", fix: reinstall}
	}
	if !strings.Contains(err.Error(), "workload.template") {
		return explainWebhookError(err)
	}
	return nil
}

func (d *doctor) checkPlanner(ctx context.Context) error { return d.checkLeader(ctx, "planner") }

func (d *doctor) checkLeader(ctx context.Context, container string) error {
	key := client.ObjectKey{Namespace: d.namespace, Name: "quietbench-" + container}
	lease, err := kube.Find[coordinationv1.Lease](ctx, d.client, key)
	if err != nil {
		return err
	}
	renewed := lease != nil && lease.Spec.RenewTime != nil && d.now.Sub(lease.Spec.RenewTime.Time) <= leaseTimeout
	if !renewed {
		return &fault{problem: "no " + container + " leads", fix: d.readLogsOf(container)}
	}
	return nil
}

// checkScheduler cannot read the configuration of the cluster's own scheduler, so it goes by waiting pods' conditions.
func (d *doctor) checkScheduler(ctx context.Context) error {
	if !d.clusterScheduler {
		err := d.checkLeader(ctx, "scheduler")
		if known, ok := errors.AsType[*fault](err); ok {
			known.fix += "; its image must not be newer than the cluster"
		}
		return err
	}
	var pods corev1.PodList
	unbound := client.MatchingFields{"spec.nodeName": ""}
	if err := d.client.List(ctx, &pods, client.HasLabels{v1alpha1.LabelBenchmark}, unbound); err != nil {
		return err
	}
	for _, pod := range pods.Items {
		for _, condition := range pod.Status.Conditions {
			if err := checkPodCondition(condition); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPodCondition(condition corev1.PodCondition) error {
	switch {
	case strings.Contains(condition.Message, "Insufficient "+string(v1alpha1.ResourceSlot)):
		return &fault{
			problem: "the cluster's scheduler does not know the extender",
			fix:     "add the ConfigMap quietbench-scheduler to its configuration: see docs/install.md",
		}
	case condition.Reason == corev1.PodReasonSchedulerError && strings.Contains(condition.Message, "/filter"):
		return &fault{
			problem: condition.Message,
			fix:     "check scheduler.extenderURL, and copy the scheduler's certificates again: see docs/install.md",
		}
	}
	return nil
}
