package format

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func printFleet(t *testing.T, name string, doc *results.Document) string {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, name, doc, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestASavedFleetGivesTheSameVerdicts(t *testing.T) {
	cpu := results.FromTrials("cpu", resultstest.OnEveryNode(3, 100, 70, 100, 0, 100)).WithLeftOut([]string{"node-5"})
	net := results.FromTrials("net", resultstest.InPairs(3, 100, 100, 40, 100, 100))
	verdicts := func(doc *results.Document) (all []string) {
		for _, node := range doc.Fleet().Nodes {
			all = append(all, node.Name+" "+string(node.Verdict))
		}
		return all
	}
	for _, doc := range []*results.Document{cpu, net, results.JoinFleets([]*results.Document{cpu, net})} {
		for _, name := range []string{"json", "csv"} {
			read, err := Read(strings.NewReader(printFleet(t, name, doc)), "saved", parse.Options{})
			if err != nil {
				t.Fatalf("%s as %s: %v", doc.Name, name, err)
			}
			got, want := fmt.Sprint(verdicts(read)), fmt.Sprint(verdicts(doc))
			if got != want {
				t.Errorf("%s as %s:\n got %s\nwant %s", doc.Name, name, got, want)
			}
		}
	}
}

func TestANodesNameStaysText(t *testing.T) {
	trials := resultstest.With(resultstest.OnEveryNode(3, 100, 70, 100), func(trial *v1alpha1.Trial) {
		trial.Spec.Node = "=<b>|\x1b" + trial.Spec.Node
		trial.Status.Nodes[0].Name = trial.Spec.Node
	})
	for name, unwanted := range map[string]string{"table": "\x1b", "markdown": "<b>|", "csv": ",=<b>"} {
		if out := printFleet(t, name, results.FromTrials("fleet", trials)); strings.Contains(out, unwanted) || !strings.Contains(out, "node-1") {
			t.Errorf("the %s has %q, or no node:\n%s", name, unwanted, out)
		}
	}
}

func TestAWideFleetShowsTheTestsThatFail(t *testing.T) {
	var docs []*results.Document
	for i := range maxFleetTests + 2 {
		docs = append(docs, results.FromTrials(fmt.Sprint("test", i), resultstest.OnEveryNode(3, 100, 100, 100)))
	}
	docs = append(docs, results.FromTrials("last", resultstest.OnEveryNode(3, 100, 50, 100)))
	out := printFleet(t, "table", results.JoinFleets(docs))
	for _, want := range []string{"LAST", "not shown: 3 more tests", "1 failed (node-1)"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestOutsideAFleetASlowNodeIsAnOutlier(t *testing.T) {
	doc := results.FromTrials("tcp", resultstest.Trials("", "", 100, 101, 85, 99, 100, 101, 100, 86, 100, 99))
	if out := printFleet(t, "table", doc); doc.IsFleet() || !strings.Contains(out, "Outliers among 5 nodes: node-2.") {
		t.Errorf("got\n%s", out)
	}
}
