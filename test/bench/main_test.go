// Package bench measures the figures in docs/performance.md, each beside its baseline in the same run.
package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/quietbench/quietbench/test/lab"
)

const baselineArgument = "plain-extender"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == baselineArgument {
		fmt.Fprintln(os.Stderr, http.ListenAndServe(os.Args[2], plainExtender()))
		os.Exit(1)
	}
	lab.Main(m)
}

// plainExtender passes every node unread, with encoding/json: the least that an extender usually does.
func plainExtender() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var args extenderv1.ExtenderArgs
		if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&args) != nil {
			return
		}
		if r.URL.Path == "/filter" {
			_ = json.NewEncoder(w).Encode(extenderv1.ExtenderFilterResult{NodeNames: args.NodeNames})
			return
		}
		scores := make(extenderv1.HostPriorityList, len(*args.NodeNames))
		for i, name := range *args.NodeNames {
			scores[i].Host = name
		}
		_ = json.NewEncoder(w).Encode(scores)
	})
}

func quantile(p float64, values []float64) float64 {
	return stat.Quantile(p, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// inParallel calls do for each number from from to to-1.
func inParallel(from, to int, do func(i int) error) error {
	var all errgroup.Group
	all.SetLimit(32)
	for i := from; i < to; i++ {
		all.Go(func() error { return do(i) })
	}
	return all.Wait()
}
