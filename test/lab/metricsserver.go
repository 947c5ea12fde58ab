package lab

import (
	"context"
	"fmt"
	"net"
)

const metricsAPI = `apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.k8s.io}
spec:
  group: metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: kube-system, name: metrics-server, port: %[2]s}
---
apiVersion: v1
kind: Service
metadata: {namespace: kube-system, name: metrics-server}
spec:
  ports: [{name: https, port: %[2]s}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  namespace: kube-system
  name: metrics-server
  labels: {kubernetes.io/service-name: metrics-server}
addressType: IPv4
endpoints: [{addresses: [%[1]s], conditions: {ready: true}}]
ports: [{name: https, port: %[2]s}]
`

// StartMetricsServer serves the metrics API for the real nodes, and waits until
// it answers. A node's first figures come within half a minute. Pass
// "metrics-server" to Isolate, so that it is compiled beforehand.
func (c *Cluster) StartMetricsServer(ctx context.Context) (*Process, error) {
	if errNotIsolated != nil {
		return nil, errNotIsolated
	}
	flags, address, err := c.servingFlags("metrics-server")
	if err != nil {
		return nil, err
	}
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	server, err := c.StartProgram(ctx, "metrics-server", append(flags,
		"--bind-address="+c.HostIP(),
		"--kubeconfig="+c.Kubeconfig,
		"--kubelet-preferred-address-types=InternalIP",
		"--metric-resolution=10s",
		"--kubelet-request-timeout=5s")...)
	if err != nil {
		return nil, err
	}
	if err := c.Apply(ctx, fmt.Appendf(nil, metricsAPI, c.HostIP(), port)); err != nil {
		return nil, err
	}
	return server, c.AwaitURL(ctx, server, c.Config.Host+"/apis/metrics.k8s.io/v1beta1/nodes")
}
