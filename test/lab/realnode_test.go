package lab

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func hostSysctls(t *testing.T) (values []string) {
	for _, name := range guardedSysctls {
		value, err := os.ReadFile(filepath.Join("/proc/sys", name))
		Check(t, err)
		values = append(values, name+"="+string(value))
	}
	return values
}

func TestRealNodes(t *testing.T) {
	RequireRealNodes(t)
	before := hostSysctls(t)
	c := New(t, Options{NoCRDs: true})
	ctx := t.Context()
	lastCPU := strconv.Itoa(runtime.NumCPU() - 1)
	nodes, err := c.AddRealNodes(ctx, NodeOptions{CPUs: lastCPU}, NodeOptions{})
	Check(t, err)
	if after := hostSysctls(t); !slices.Equal(before, after) {
		t.Errorf("the host's sysctls went from %q to %q", before, after)
	}

	const alias, rmem = "docker.io/library/tools:1", "4096 8192 8192"
	Check(t, nodes[0].TagImage(ctx, Image, alias))
	Check(t, nodes[0].SetSysctl(ctx, "net.ipv4.tcp_rmem", rmem))
	for i, node := range nodes {
		if got, err := node.Sysctl(ctx, "net.ipv4.tcp_rmem"); err != nil || (got == rmem) != (i == 0) {
			t.Errorf("%s has tcp_rmem %q, %v", node.Name, got, err)
		}
	}
	if nodes[0].SetSysctl(ctx, "vm.no_such_setting", "1") == nil {
		t.Error("a sysctl of the whole machine was accepted")
	}

	server := newPod("server", nodes[1].Name, "iperf3", "--server", "--forceflush")
	Check(t, c.Client.Create(ctx, server))
	awaitObject(t, c, server, func() bool { return server.Status.Phase == corev1.PodRunning && server.Status.PodIP != "" })
	pod := newPod("client", nodes[0].Name, "sh", "-ec", `
		until iperf3 --bytes 1M --client `+server.Status.PodIP+`; do sleep 0.1; done
		sysbench cpu --events=1 run
		grep Cpus_allowed_list /proc/self/status
		wget -O- http://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT || true`)
	pod.Spec.Containers[0].Image = "tools:1"
	Check(t, c.Client.Create(ctx, pod))
	awaitObject(t, c, pod, func() bool {
		return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	})
	log := logOf(t, c, pod.Name, corev1.PodLogOptions{})
	// The API server answers plain HTTP with 400.
	for _, want := range []string{
		"iperf Done", "events per second", "Cpus_allowed_list:\t" + lastCPU + "\n", "400 Bad Request",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}

	cgroups, err := os.ReadFile(filepath.Join(c.Dir, cgroupsFile))
	Check(t, err)
	Check(t, c.Close())
	for _, path := range append(strings.Fields(string(cgroups)), c.Dir) {
		if exists(path) {
			t.Errorf("%s is left", path)
		}
	}
}
