package lab

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// SlowKubeconfig returns an administrator's kubeconfig with which each request takes longer by the delay.
func (c *Cluster) SlowKubeconfig(delay time.Duration) (string, error) {
	target, err := url.Parse(c.Config.Host)
	if err != nil {
		return "", err
	}
	transport, err := rest.TransportFor(c.Config)
	if err != nil {
		return "", err
	}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			time.Sleep(delay)
			r.SetURL(target)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
	c.onClose(func() error {
		server.CloseClientConnections()
		server.Close()
		return nil
	})
	path := filepath.Join(c.Dir, "slow-"+delay.String()+".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"slow": {Server: server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"slow": {Cluster: "slow"}},
		CurrentContext: "slow",
	}, path)
}
