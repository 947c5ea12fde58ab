package install

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/testr"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

const serverName = "quietbench." + namespace + ".svc"

func (c *cluster) testRights(t *testing.T, agentKubeconfig string) {
	author := c.user(t, "no-jobs", "quietbench-edit")
	_, err := stack.Run(t, author, benchmark("borrowed", 1), "kubectl", "create", "-f", "-")
	wantError(t, err, "no-jobs may not create jobs.batch")
	_, err = stack.Run(t, author, "", "kubectl", "patch", "benchmark", "own",
		"--type=merge", "-p", `{"spec": {"repetitions": 3}}`)
	wantError(t, err, "no-jobs may not create jobs.batch")
	var jobs batchv1.JobList
	lab.Check(t, c.Client.List(t.Context(), &jobs, client.MatchingLabels{v1alpha1.LabelBenchmark: "borrowed"}))
	if len(jobs.Items) > 0 {
		t.Errorf("the user got the Job %s", jobs.Items[0].Name)
	}

	for action, allowed := range map[string]bool{
		"delete trials": true, "list tuningprofiles -A": true,
		"create trials": false, "patch trials": false, "update trials --subresource=status": false,
		"patch benchmarks --subresource=status": false, "create tuningprofiles -A": false, "update benchnodes -A": false,
	} {
		_, err := stack.Run(t, author, "", "kubectl", strings.Fields("auth can-i "+action)...)
		if (err == nil) != allowed {
			t.Errorf("whether a user may %s should be %t: %v", action, allowed, err)
		}
	}

	config, err := lab.LoadConfig(agentKubeconfig)
	lab.Check(t, err)
	agent, err := client.New(config, client.Options{Scheme: c.Client.Scheme(), Log: testr.New(t)})
	lab.Check(t, err)
	own := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: c.pool.Name}}
	other := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: "system"}}
	patch := client.RawPatch(types.MergePatchType, []byte(`{"status": {"activeProfile": "x"}}`))
	wantError(t, agent.Create(t.Context(), other), "only its own node")
	lab.Check(t, c.Client.Create(t.Context(), other))
	wantError(t, agent.Status().Patch(t.Context(), other, patch), "only its own node")
	lab.Check(t, agent.Status().Patch(t.Context(), own, patch, client.DryRunAll))
	wantError(t, agent.Patch(t.Context(), own, patch), "cannot patch")
}

// testKindRights leaves a role behind, which uninstalling must not trip over.
func (c *cluster) testKindRights(t *testing.T) {
	lab.Check(t, c.Apply(t.Context(), []byte(`
apiVersion: quietbench.dev/v1alpha1
kind: WorkloadKind
metadata: {name: cron}
spec: {apiVersion: batch/v1, kind: CronJob, succeeded: "true", failed: "false"}`)))
	for _, verb := range []string{"install", "uninstall", "install"} {
		c.admin(t, "quietbench kinds "+verb+" cron")
		c.await(t, func(context.Context) error {
			answer, err := stack.Run(t, c.Kubeconfig, "", "kubectl", "auth", "can-i", "create", "cronjobs",
				"--as=system:serviceaccount:"+namespace+":quietbench")
			if (err == nil) != (verb == "install") {
				return fmt.Errorf("after kinds %s, whether the planner may create the kind: %s", verb, answer)
			}
			return nil
		})
	}
}

func (c *cluster) certificates(t *testing.T) map[string][]byte {
	var secret corev1.Secret
	lab.Check(t, c.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "quietbench-tls"}, &secret))
	return secret.Data
}

func (c *cluster) trust(t *testing.T) *tls.Config {
	config := &tls.Config{ServerName: serverName, RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(c.certificates(t)["ca.crt"])
	return config
}

// awaitRotation waits until a running server presents a new certificate that the old authority has signed.
func (c *cluster) awaitRotation(t *testing.T) {
	dialer := tls.Dialer{Config: c.trust(t)}
	address := net.JoinHostPort(c.serverPods(t)[0].Status.PodIP, "9443")
	var first []byte
	c.await(t, func(ctx context.Context) error {
		connection, err := dialer.DialContext(ctx, "tcp", address)
		lab.Check(t, err)
		defer connection.Close()
		presented := connection.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw
		if first == nil || bytes.Equal(first, presented) {
			first = presented
			return errors.New("the certificate is still the first")
		}
		return nil
	})
}

// extenderAddress is a replica's, because the lab has no kube-proxy to serve the Service's.
func (c *cluster) extenderAddress(t *testing.T) string {
	pods := slices.DeleteFunc(c.serverPods(t), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	return net.JoinHostPort(pods[0].Status.PodIP, "8888")
}

func (c *cluster) testBindNeedsCertificate(t *testing.T, address string, pod *corev1.Pod) {
	bind := func(scheme string, certificates ...tls.Certificate) error {
		config := c.trust(t)
		config.Certificates = certificates
		caller := http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
		body := fmt.Sprintf(`{"PodName": %q, "PodNamespace": %q, "PodUID": %q, "Node": %q}`,
			pod.Name, pod.Namespace, pod.UID, c.pool.Name)
		response, err := caller.Post(scheme+"://"+address+"/bind", "application/json", strings.NewReader(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	}
	bound := func() bool {
		lab.Check(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
		return pod.Spec.NodeName != ""
	}
	if bind("https") == nil || bind("http") == nil || bound() {
		t.Error("a client with no certificate was served")
	}
	files := c.certificates(t)
	scheduler, err := tls.X509KeyPair(files["scheduler.crt"], files["scheduler.key"])
	lab.Check(t, err)
	if err := bind("https", scheduler); err != nil || !bound() {
		t.Errorf("the same call with the scheduler's certificate did not bind: %v", err)
	}
}

// registerExtender restarts the cluster's scheduler with the chart's configuration, as docs/install.md says.
func (c *cluster) registerExtender(t *testing.T, address string) {
	var configMap corev1.ConfigMap
	key := client.ObjectKey{Namespace: namespace, Name: "quietbench-scheduler"}
	lab.Check(t, c.Client.Get(t.Context(), key, &configMap))
	files := c.certificates(t)
	dir := filepath.Join(c.Dir, "scheduler-certs")
	lab.Check(t, os.Mkdir(dir, 0o700))
	for _, name := range []string{"ca.crt", "scheduler.crt", "scheduler.key"} {
		lab.Check(t, os.WriteFile(filepath.Join(dir, name), files[name], 0o600))
	}
	toLab := strings.NewReplacer("/etc/kubernetes/quietbench", dir, serverName+":8888", address)
	text := toLab.Replace(configMap.Data["config.yaml"])
	var config lab.SchedulerConfig
	lab.Check(t, yaml.UnmarshalStrict([]byte(text), &config))
	var err error
	config.ClientConnection.Kubeconfig, err = c.UserKubeconfig("system:kube-scheduler")
	lab.Check(t, err)
	c.DefaultScheduler.Kill()
	c.DefaultScheduler, err = c.StartScheduler(t.Context(), config)
	lab.Check(t, err)
}
