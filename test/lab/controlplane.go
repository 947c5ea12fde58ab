package lab

import (
	"context"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/test/programs"
)

// generousQPS keeps the stock components' rate limits out of what tests measure.
const generousQPS = 2000

func (c *Cluster) startControlPlane(ctx context.Context, options Options) (err error) {
	if c.ca, err = newAuthority(c.Dir, "ca"); err != nil {
		return err
	}
	if err := c.connect(); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, options); err != nil {
		return err
	}
	// The garbage collector would take 30 seconds to notice kinds that came after it.
	if !options.NoCRDs {
		checkout, err := programs.Checkout()
		if err != nil {
			return err
		}
		if err := c.ApplyFiles(ctx, filepath.Join(checkout, "deploy", "crds", "*.yaml")); err != nil {
			return err
		}
	}
	if options.NoControllerManager {
		return Await(ctx, func(ctx context.Context) error { return c.CreateNamespace(ctx, corev1.NamespaceDefault) })
	}
	return c.startControllerManager(ctx)
}

func (c *Cluster) connect() (err error) {
	if c.Kubeconfig, err = c.UserKubeconfig("admin", "system:masters"); err != nil {
		return err
	}
	if c.Config, err = LoadConfig(c.Kubeconfig); err != nil {
		return err
	}
	// Without a logger, controller-runtime prints a stack trace after half a minute.
	log.SetLogger(logr.Discard())
	c.Config.WarningHandler = rest.NoWarnings{}
	if c.Clientset, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: kube.Scheme})
	return err
}

// startControlPlaneProgram is StartProgram, except that under CI a program that this machine
// cannot get is a failure. Skipping would let CI pass with the servers untested.
func (c *Cluster) startControlPlaneProgram(ctx context.Context, program string, args ...string) (*Process, error) {
	process, err := c.StartProgram(ctx, program, args...)
	if errors.Is(err, ErrUnavailable) && os.Getenv("CI") != "" {
		// The cause is not wrapped, because tests skip on it.
		return nil, errors.New("$CI is set, so the tests must have a control plane: " + err.Error())
	}
	return process, err
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	clients, err := FreeAddress()
	if err != nil {
		return err
	}
	peers, err := FreeAddress()
	if err != nil {
		return err
	}
	c.etcdURL = "http://" + clients
	etcd, err := c.startControlPlaneProgram(ctx, "etcd",
		"--data-dir="+filepath.Join(c.Dir, "etcd"),
		"--listen-client-urls="+c.etcdURL,
		"--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls=http://"+peers,
		"--heartbeat-interval=20", "--election-timeout=100",
		"--quota-backend-bytes=8000000000",
		"--unsafe-no-fsync")
	if err != nil {
		return err
	}
	return c.AwaitURL(ctx, etcd, c.etcdURL+"/health")
}

func isKubernetes130() bool { return strings.HasPrefix(programs.KubernetesVersion, "1.30.") }

func (c *Cluster) startAPIServer(ctx context.Context, options Options) error {
	proxyCA, err := newAuthority(c.Dir, "front-proxy-ca")
	if err != nil {
		return err
	}
	proxy, err := proxyCA.issue(pkix.Name{CommonName: "front-proxy"})
	if err != nil {
		return err
	}
	own, err := c.IssueCertificate("kube-apiserver", c.network.apiHost, "kubernetes.default.svc")
	if err != nil {
		return err
	}
	flags := []string{
		"--etcd-servers=" + c.etcdURL,
		"--bind-address=" + c.network.apiHost,
		"--advertise-address=" + c.network.apiHost,
		"--secure-port=" + c.network.apiPort,
		"--service-cluster-ip-range=" + c.network.serviceCIDR(),
		"--endpoint-reconciler-type=none",
		"--tls-cert-file=" + own.CertFile,
		"--tls-private-key-file=" + own.KeyFile,
		"--client-ca-file=" + c.ca.file,
		"--authorization-mode=Node,RBAC",
		// No node lifecycle controller runs to lift the taint that this plugin sets.
		"--disable-admission-plugins=TaintNodesByCondition",
		// As in most clusters, so that charts install. The lab runs no such pod.
		"--allow-privileged",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + own.KeyFile,
		"--service-account-signing-key-file=" + own.KeyFile,
		"--kubelet-client-certificate=" + own.CertFile,
		"--kubelet-client-key=" + own.KeyFile,
		"--kubelet-preferred-address-types=InternalIP",
		"--requestheader-client-ca-file=" + proxyCA.file,
		"--requestheader-allowed-names=front-proxy",
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file=" + proxy.CertFile,
		"--proxy-client-key-file=" + proxy.KeyFile,
		// With no kube-proxy, a Service is reached by its endpoints. Those cannot
		// be on loopback: there, use an ExternalName Service for localhost.
		fmt.Sprint("--enable-aggregator-routing=", c.network.bridge != ""),
	}
	if isKubernetes130() {
		// For an agent that runs outside a pod, whose token must still name its node.
		flags = append(flags, "--feature-gates=ServiceAccountTokenNodeBinding=true")
	}
	c.APIServer, err = c.startControlPlaneProgram(ctx, "kube-apiserver", append(flags, options.APIServerFlags...)...)
	if err != nil {
		return err
	}
	return c.AwaitURL(ctx, c.APIServer, c.Config.Host+"/readyz")
}

// RestartAPIServer kills the API server if it runs, starts it, and waits until it is ready.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	if err := c.APIServer.Restart(); err != nil {
		return err
	}
	return c.AwaitURL(ctx, c.APIServer, c.Config.Host+"/readyz")
}

func (c *Cluster) startControllerManager(ctx context.Context) error {
	manager, err := c.startControlPlaneProgram(ctx, "kube-controller-manager",
		"--kubeconfig="+c.Kubeconfig,
		"--root-ca-file="+c.ca.file,
		// Simulated nodes send no heartbeats, and would be tainted.
		"--controllers=*,-node-lifecycle-controller",
		"--leader-elect=false",
		"--secure-port=0",
		"--flex-volume-plugin-dir="+filepath.Join(c.Dir, "flex-volumes"),
		"--concurrent-job-syncs=20",
		fmt.Sprint("--kube-api-qps=", generousQPS),
		fmt.Sprint("--kube-api-burst=", generousQPS))
	if err != nil {
		return err
	}
	return manager.Await(ctx, func(ctx context.Context) error {
		account := client.ObjectKey{Namespace: corev1.NamespaceDefault, Name: "default"}
		return c.Client.Get(ctx, account, &corev1.ServiceAccount{})
	})
}

// AwaitURL waits until a process answers a GET with 200. Over TLS it trusts the cluster's CA.
func (c *Cluster) AwaitURL(ctx context.Context, p *Process, url string) error {
	httpClient, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return err
	}
	return p.Await(ctx, func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := httpClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("GET %s: %s", url, response.Status)
		}
		return nil
	})
}

// servingFlags make a Kubernetes component serve TLS on loopback, at the returned address.
func (c *Cluster) servingFlags(name string) (flags []string, address string, err error) {
	pair, err := c.IssueCertificate(name)
	if err != nil {
		return nil, "", err
	}
	if address, err = FreeAddress(); err != nil {
		return nil, "", err
	}
	host, port, err := net.SplitHostPort(address)
	return []string{
		"--bind-address=" + host,
		"--secure-port=" + port,
		"--tls-cert-file=" + pair.CertFile,
		"--tls-private-key-file=" + pair.KeyFile,
		"--authentication-kubeconfig=" + c.Kubeconfig,
		"--authorization-kubeconfig=" + c.Kubeconfig,
	}, address, err
}
