package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	authenticationv1 "k8s.io/api/authentication/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

func connect(t *testing.T, args ...string) (*Client, error) {
	t.Helper()
	config := genericclioptions.NewConfigFlags(false)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags)
	lab.Check(t, flags.Parse(args))
	return Connect(config)
}

func TestWithoutAKubeconfigNoAddressIsGuessed(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "missing"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if _, err := connect(t); !errors.Is(err, ErrNotConfigured) {
		t.Errorf("got %v", err)
	}
	if _, err := connect(t, "--server", clientcmd.ClusterDefaults.Server); err != nil {
		t.Errorf("with kubectl's default address named by --server: %v", err)
	}
}

func TestInACluster(t *testing.T) {
	c := lab.New(t, lab.Options{NoControllerManager: true})
	admin, err := connect(t, "--kubeconfig", c.Kubeconfig)
	lab.Check(t, err)
	t.Run("credentials", func(t *testing.T) { testCredentials(t, c) })
	t.Run("results of several pages", func(t *testing.T) { testResultsOfSeveralPages(t, admin) })
	t.Run("deleted while watched", func(t *testing.T) { testDeletedWhileWatched(t, admin) })
	t.Run("the right to get is enough", func(t *testing.T) { testNoRightToWatch(t, c, admin) })
	t.Run("restart of the API server", func(t *testing.T) { testWatchOutlastsARestart(t, c, admin) })
}

func testCredentials(t *testing.T, c *lab.Cluster) {
	const account = "system:serviceaccount:default:ci"
	path, err := c.ServiceAccountKubeconfig(t.Context(), "default", "ci", "")
	lab.Check(t, err)
	kubeconfig, err := clientcmd.LoadFromFile(path)
	lab.Check(t, err)
	user := kubeconfig.Contexts[kubeconfig.CurrentContext].AuthInfo
	token := kubeconfig.AuthInfos[user].Token
	kubeconfigOf := func(credentials *clientcmdapi.AuthInfo) string {
		path := filepath.Join(t.TempDir(), "kubeconfig")
		kubeconfig.AuthInfos[user] = credentials
		lab.Check(t, clientcmd.WriteToFile(*kubeconfig, path))
		return path
	}
	// A service account's token is a JWT that has not expired, so the provider sends it and asks no issuer.
	oidc := &clientcmdapi.AuthProviderConfig{
		Name:   "oidc",
		Config: map[string]string{"idp-issuer-url": c.Config.Host, "client-id": "quietbench", "id-token": token},
	}
	for name, tc := range map[string]struct {
		args []string
		want string
	}{
		"--as":    {[]string{"--kubeconfig", c.Kubeconfig, "--as", "visitor"}, "visitor"},
		"--token": {[]string{"--kubeconfig", kubeconfigOf(&clientcmdapi.AuthInfo{}), "--token", token}, account},
		"OIDC":    {[]string{"--kubeconfig", kubeconfigOf(&clientcmdapi.AuthInfo{AuthProvider: oidc})}, account},
	} {
		connection, err := connect(t, tc.args...)
		lab.Check(t, err)
		review := &authenticationv1.SelfSubjectReview{}
		if err := connection.Create(t.Context(), review); err != nil || review.Status.UserInfo.Username != tc.want {
			t.Errorf("%s: the API server sees %q, want %q: %v", name, review.Status.UserInfo.Username, tc.want, err)
		}
	}
}

func testResultsOfSeveralPages(t *testing.T, admin *Client) {
	// The pager asks for 500 at a time.
	trials := resultstest.Trials("a", "a", slices.Repeat([]float64{1}, 501)...)
	for _, trial := range trials {
		lab.Check(t, admin.Create(t.Context(), &trial))
	}
	doc, _, err := admin.Results(t.Context(), admin.Key("tcp"))
	lab.Check(t, err)
	if len(doc.Runs) != len(trials) {
		t.Errorf("got %d runs, want %d", len(doc.Runs), len(trials))
	}
}

func createBenchmark(t *testing.T, admin *Client, name string) *v1alpha1.Benchmark {
	t.Helper()
	benchmark := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: admin.Namespace, Name: name}}
	benchmark.Spec.Workload.Template = "template: {}"
	lab.Check(t, admin.Create(t.Context(), benchmark))
	return benchmark
}

// awaitInBackground returns once the watch has shown its first state.
func awaitInBackground(t *testing.T, c *Client, name string) <-chan error {
	t.Helper()
	watching := make(chan struct{})
	signal := sync.OnceFunc(func() { close(watching) })
	ended := make(chan error, 1)
	go func() {
		defer signal()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		_, err := c.AwaitFinished(ctx, c.Key(name), func(*v1alpha1.Benchmark) error {
			signal()
			return nil
		})
		ended <- err
	}()
	<-watching
	return ended
}

func testDeletedWhileWatched(t *testing.T, admin *Client) {
	benchmark := createBenchmark(t, admin, "deleted")
	ended := awaitInBackground(t, admin, benchmark.Name)
	lab.Check(t, admin.Delete(t.Context(), benchmark))
	if err := <-ended; !strings.Contains(fmt.Sprint(err), "was deleted before it had finished") {
		t.Errorf("got %v", err)
	}
}

func testNoRightToWatch(t *testing.T, c *lab.Cluster, admin *Client) {
	benchmark := createBenchmark(t, admin, "forbidden")
	lab.Check(t, c.Apply(t.Context(), []byte(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: get}
rules: [{apiGroups: [quietbench.dev], resources: [benchmarks], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: get}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: get}
subjects: [{kind: User, name: reader}]`)))
	reader, err := connect(t, "--kubeconfig", c.Kubeconfig, "--as", "reader")
	lab.Check(t, err)
	lab.Check(t, lab.Await(t.Context(), func(ctx context.Context) error {
		return reader.Get(ctx, reader.Key(benchmark.Name), benchmark)
	}))
	ended := awaitInBackground(t, reader, benchmark.Name)
	finish(t, admin, benchmark)
	if err := <-ended; err != nil {
		t.Errorf("got %v", err)
	}
}

func testWatchOutlastsARestart(t *testing.T, c *lab.Cluster, admin *Client) {
	benchmark := createBenchmark(t, admin, "restarted")
	ended := awaitInBackground(t, admin, benchmark.Name)
	lab.Check(t, c.RestartAPIServer(t.Context()))
	finish(t, admin, benchmark)
	if err := <-ended; err != nil {
		t.Errorf("got %v", err)
	}
}

func finish(t *testing.T, admin *Client, benchmark *v1alpha1.Benchmark) {
	t.Helper()
	benchmark.Status.ObservedGeneration = benchmark.Generation
	meta.SetStatusCondition(&benchmark.Status.Conditions, metav1.Condition{
		Type: v1alpha1.ConditionFinished, Status: metav1.ConditionTrue, Reason: "Succeeded",
	})
	lab.Check(t, lab.Await(t.Context(), func(ctx context.Context) error { return admin.Status().Update(ctx, benchmark) }))
}

func TestAWatchGivesUpAfterALongOutage(t *testing.T) {
	refused := errors.New("connection refused")
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "", refused)
	var history requestHistory
	for i, step := range []struct {
		err  error
		at   time.Duration
		want bool
	}{
		{nil, 0, false},
		{refused, time.Hour, false},
		{forbidden, time.Hour + outageTimeout, false},
		{nil, 2 * time.Hour, false},
		{refused, 3 * time.Hour, false},
		{refused, 3*time.Hour + outageTimeout + time.Second, true},
	} {
		if got := history.shouldGiveUp(watchRequest, step.err, time.Unix(0, 0).Add(step.at)); got != step.want {
			t.Errorf("request %d: got %v", i, got)
		}
	}
}

func TestAPodFindsItsClusterWhateverTheFlags(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	flags := genericclioptions.NewConfigFlags(false)
	*flags.Timeout = "5s"
	*flags.Impersonate = "tester"
	*flags.BearerToken = "from-the-flag"
	config, err := findConfig(flags, func() (*rest.Config, error) {
		return &rest.Config{Host: "https://127.0.0.1:1", BearerTokenFile: "token"}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	want := &rest.Config{
		Host: "https://127.0.0.1:1", BearerToken: "from-the-flag", Timeout: 5 * time.Second,
		Impersonate: rest.ImpersonationConfig{UserName: "tester"},
	}
	if !apiequality.Semantic.DeepEqual(config, want) {
		t.Errorf("got %v, want %v", config, want)
	}
}
