package archive

import (
	"fmt"
	"path"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// HistoryKey returns the path of the saved results of one build of a history, beside the Benchmark's logs.
// The names of one Benchmark's builds sort in their order.
func HistoryKey(benchmark *v1alpha1.Benchmark, number int32) string {
	return path.Join(layout, benchmark.Namespace, benchmark.Name, fmt.Sprintf("build-%06d.%s.json", number, benchmark.UID))
}
