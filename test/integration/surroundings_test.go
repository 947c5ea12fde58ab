package integration

import (
	"errors"
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

const zonalVolume = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: western}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  csi: {driver: example.com, volumeHandle: western}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]}]
`

const zonalClaim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: default, name: western}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeName: western}
`

func testZonalVolume(s stack.T) {
	s.Must(s.Apply(s.Context(), []byte(zonalVolume)))
	// A claim that comes before its volume is available is not looked at again for 15 seconds.
	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "western"}}
	s.Eventually(func() error {
		if err := s.Refresh(volume); err != nil || volume.Status.Phase == corev1.VolumeAvailable {
			return err
		}
		return errors.New("the volume is not available")
	})
	s.Must(s.Apply(s.Context(), []byte(zonalClaim)))
	benchmark := rated(s, "zonal", 4, "echo rate 1", "repetitions: 1\ntimeout: 20s")
	for i, zone := range []string{"east", "west", "east", "west"} {
		name := fmt.Sprint("zonal-", i)
		s.Patch(node(name), fmt.Sprintf("metadata: {labels: {%s: %s}}", corev1.LabelTopologyZone, zone))
		if zone == "west" {
			// The server would rather be in the east.
			s.Create(load(name, name, "1"))
		}
	}
	benchmark.Spec.Placement.Nodes = 2
	benchmark.Spec.Workload.Server = "containers: [{name: server, image: server, args: [sleep]}]"
	benchmark.Spec.Workload.Template += "    volumes: [{name: data, persistentVolumeClaim: {claimName: western}}]\n"
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.WantOutcomes(trials, "Disturbed NodesRuledOut", "Succeeded")
	want(s, "the nodes given up", trials[0].Status.RuledOutNodes, "zonal-0", "zonal-2")
	var zones []string
	for _, record := range trials[len(trials)-1].Status.Nodes {
		zones = append(zones, record.Zone)
	}
	want(s, "the zones", zones, "west", "west")
	s.AwaitFree("zonal")
}

func testEmptyPool(s stack.T) {
	benchmark := rated(s, "grown", 0, "echo rate 1", "repetitions: 1")
	s.Create(benchmark)
	// An autoscaler acts on an unschedulable pod, and on its node affinity.
	var pods corev1.PodList
	s.Eventually(func() error {
		s.Must(s.Client.List(s.Context(), &pods, client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}))
		if len(pods.Items) == 0 || !placement.IsUnschedulable(&pods.Items[0]) {
			return errors.New("there is no unschedulable pod")
		}
		return nil
	})
	contains(s, pods.Items[0].Spec.Affinity.String(), v1alpha1.LabelPool, "grown")
	s.AddPool("grown", 1)
	s.WantOutcomes(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded), "Succeeded")
}

func testQueue(s stack.T) {
	const queueLabel = "kueue.x-k8s.io/queue-name"
	benchmark := rated(s, "queued", 1, "echo rate 1", "repetitions: 1")
	benchmark.Spec.Workload.Metadata = &v1alpha1.WorkloadMetadata{Labels: map[string]string{queueLabel: "team"}}
	// Kueue's webhook would add this.
	benchmark.Spec.Workload.Template += "suspend: true\n"
	s.Create(benchmark)
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
		return strings.Contains(status.Message, "the Job waits in the queue team")
	})
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: benchmark.Namespace, Name: s.Trials(benchmark)[0].Name}}
	s.Patch(job, "spec: {suspend: false}")
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.WantOutcomes(trials, "Succeeded")
	if trials[0].Status.AdmissionTime == nil {
		s.Error("the Trial does not say when it left the queue")
	}
}
