package upgrade

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

const (
	releasesDir = "../releases"
	nodeName    = "node-0"

	swappiness = "/proc/sys/vm/swappiness"
	// originalSwappiness is not what a Machine boots with, so only the journal can bring it back.
	originalSwappiness = "45"

	// unfinished is the Benchmark during which the release was killed.
	unfinished = "unfinished"
	// unfinishedTrials is how many it needs: two variants in four blocks.
	unfinishedTrials = 8
)

// finished are the Benchmarks that the release ran to their end.
var finished = []string{"comparison", "tuning"}

// savedFormats are the formats of `results` that can be read back.
var savedFormats = []string{"json", "csv"}

func benchmark(name string) *v1alpha1.Benchmark {
	return &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
}

// printRate is a pod that prints its argument with some noise, and twice that as a metric which no Benchmark asks for.
func printRate(pod *corev1.Pod) lab.PodRun {
	rate, _ := strconv.Atoi(pod.Spec.Containers[0].Args[0])
	rate += int(crc32.ChecksumIEEE([]byte(pod.Name)) % 30)
	return lab.PodRun{Duration: 20 * time.Millisecond, Log: fmt.Sprintf("rate %d\ndouble %d\n", rate, 2*rate)}
}
