package lab

import (
	"cmp"
	"context"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// SchedulerConfig is a KubeSchedulerConfiguration. The zero value is the default scheduler.
type SchedulerConfig = configv1.KubeSchedulerConfiguration

// OwnScheduler is the scheduler named quietbench, which sends all its pods to the extender at url.
func OwnScheduler(url string) SchedulerConfig {
	return SchedulerConfig{
		PercentageOfNodesToScore: new(int32(100)),
		Profiles:                 []configv1.KubeSchedulerProfile{{SchedulerName: new(v1alpha1.SchedulerName)}},
		Extenders: []configv1.Extender{{
			URLPrefix:        url,
			FilterVerb:       "filter",
			PrioritizeVerb:   "prioritize",
			BindVerb:         "bind",
			PreemptVerb:      "preempt",
			Weight:           1000,
			HTTPTimeout:      metav1.Duration{Duration: 30 * time.Second},
			NodeCacheCapable: true,
		}},
	}
}

// ClusterScheduler is the default scheduler, which sends the pods that request
// the marker resource to the extender at url.
func ClusterScheduler(url string) SchedulerConfig {
	config := OwnScheduler(url)
	config.Profiles = nil
	config.Extenders[0].ManagedResources = []configv1.ExtenderManagedResource{
		{Name: v1alpha1.ResourceSlot, IgnoredByScheduler: true},
	}
	return config
}

// StartScheduler runs the stock kube-scheduler, and waits until it is ready.
// Unless the configuration says otherwise, it runs as the administrator and
// with no leader election.
func (c *Cluster) StartScheduler(ctx context.Context, config SchedulerConfig) (*Process, error) {
	config.SetGroupVersionKind(configv1.SchemeGroupVersion.WithKind("KubeSchedulerConfiguration"))
	connection := &config.ClientConnection
	connection.Kubeconfig = cmp.Or(connection.Kubeconfig, c.Kubeconfig)
	connection.QPS = cmp.Or(connection.QPS, generousQPS)
	connection.Burst = cmp.Or(connection.Burst, generousQPS)
	config.LeaderElection.LeaderElect = cmp.Or(config.LeaderElection.LeaderElect, new(false))
	encoded, err := yaml.Marshal(config)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(c.Dir, "scheduler-*.yaml")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Write(encoded); err != nil {
		return nil, err
	}
	flags, address, err := c.servingFlags("kube-scheduler")
	if err != nil {
		return nil, err
	}
	scheduler, err := c.startControlPlaneProgram(ctx, "kube-scheduler", append(flags, "--config="+file.Name())...)
	if err != nil {
		return nil, err
	}
	probe := "/readyz"
	if isKubernetes130() {
		probe = "/healthz" // It has no other.
	}
	return scheduler, c.AwaitURL(ctx, scheduler, "https://"+address+probe)
}
