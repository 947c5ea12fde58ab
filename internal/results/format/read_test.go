package format

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// rows repeats space-separated rows, with each number from first to last in place of #.
func rows(template string, first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		text.WriteString("\n" + strings.NewReplacer("#", fmt.Sprint(n), " ", "\n").Replace(template))
	}
	return text.String()
}

func read(t *testing.T, files ...string) *results.Document {
	t.Helper()
	var docs []*results.Document
	for _, text := range files {
		doc, err := Read(strings.NewReader(text), "x", parse.Options{})
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return results.Merge(docs)
}

// brief leaves out the warning that these tests' exact values always cause.
func brief(doc *results.Document) string {
	var lines []string
	for _, c := range doc.Comparisons() {
		change, _, _ := strings.Cut(c.Change(), " (")
		warnings := slices.DeleteFunc(slices.Clone(c.Warnings), func(w string) bool { return strings.Contains(w, "no spread") })
		lines = append(lines, fmt.Sprintf("%s/%s %s %s in %d %v", c.Variant, c.Baseline, change, c.Verdict, c.Runs, warnings))
	}
	return strings.Join(lines, "\n")
}

func TestRowsBecomeTheRightRuns(t *testing.T) {
	const (
		plain, trials, metrics = "variant,block,value", "variant,block,trial,value", "variant,block,metric,value"
		loss                   = "new/old -10.0% worse in 6 []"
		shifted                = "new/old -10.0% worse in 6 [left out as unpaired: 4 runs with no run of the other side in the same block]"
	)
	for name, tc := range map[string]struct {
		files []string
		want  string
	}{
		"files share numbered blocks": {[]string{plain + rows("old,#,#00", 1, 8), plain + rows("new,#,#00", 9, 10) + "\nnew,3,270\nnew,4,360\nnew,5,450\nnew,6,540\nnew,7,630\nnew,8,720"}, shifted},
		"files share named blocks":    {[]string{plain + rows("old,d#,5", 1, 2) + rows("old,d#,100", 3, 8), plain + rows("new,d#,90", 3, 10)}, shifted},
		"trials numbered by variant":  {[]string{trials + rows("old,#,#,100 new,#,#,90", 1, 6)}, loss},
		"the same in two files":       {[]string{trials + rows("old,#,#,100", 1, 6), trials + rows("new,#,#,90", 1, 6)}, loss},
		"trials numbered by day": {
			[]string{"variant,trial,value" + rows("old,#,100 new,#,90", 1, 3), "variant,trial,value" + rows("old,#,100.00000000001 new,#,90.00000000001", 1, 3)},
			"new/old -10.0% worse in 6 [the runs are not paired, so differences between nodes or days are part of the result]",
		},
		"scenarios in another order": {[]string{"scenario," + plain + rows("x,old,#,100 x,new,#,90 y,new,#,90 y,old,#,100", 1, 6)}, loss + "\n" + loss},
		"metrics in any order":       {[]string{metrics + rows("old,#,tps,100 old,#,wait,1 new,#,wait,2 new,#,tps,90", 1, 6)}, loss},
		"metrics one after another":  {[]string{metrics + rows("old,#,tps,100 new,#,tps,90", 1, 6) + rows("old,#,wait,1 new,#,wait,2", 1, 6)}, loss},
		"the first metric is missing": {
			[]string{metrics + rows("old,#,tps,100 new,#,tps,90", 1, 6) + "\nold,7,tps,NA\nold,7,wait,1"},
			"new/old -10.0% worse in 6 [the value is missing in 1 run of the baseline]",
		},
		"labels differ": {
			[]string{metrics + rows("old,#,rate{size=4},100 new,#,rate{size=8},200", 1, 6)},
			"new/old +100.0% better in 6 [the runs measure different things (rate{size=4}; rate{size=8}): --metric picks one]",
		},
		"a direction given once": {[]string{plain + ",better\nold,0,100,lower\nnew,0,90," + rows("old,#,100, new,#,90,", 1, 5)}, "new/old -10.0% better in 6 []"},
		"directions differ": {
			[]string{plain + rows("old,#,100", 1, 6), plain + ",better" + rows("new,#,90,lower", 1, 6)},
			"new/old -10.0% worse in 6 [higher is taken to be better, though some runs say lower]",
		},
		"a baseline of zero": {
			[]string{plain + rows("old,#,0 new,#,5#", 1, 6)},
			"new/old up from zero better in 6 [the baseline is zero, so the change is no percentage and the verdict is that of the difference]",
		},
	} {
		doc := read(t, tc.files...)
		var asJSON, asCSV strings.Builder
		if err := errors.Join(json.NewEncoder(&asJSON).Encode(doc), writeCSV(&asCSV, doc, Options{AllMetrics: true})); err != nil {
			t.Fatal(err)
		}
		for form, doc := range map[string]*results.Document{"as read": doc, "through JSON": read(t, asJSON.String()), "through CSV": read(t, asCSV.String())} {
			if got := brief(doc); got != tc.want {
				t.Errorf("%s, %s:\n got %s\nwant %s", name, form, got, tc.want)
			}
		}
	}
}

func TestGateOnAwkwardRuns(t *testing.T) {
	const outcomes, costs = "variant,block,value,outcome", "variant,block,value,better"
	level := outcomes + rows("old,#,100, new,#,100,", 1, 6)
	for _, tc := range []struct {
		file string
		want results.GateStatus
		says string
	}{
		{level + rows("old,#,100, new,#,,Failed", 7, 9), results.GateBroken, "new failed or gave no value in 3 of 9 runs"},
		{level + rows("old,#,100, new,#,NA,", 7, 9), results.GateBroken, "3 of 9 runs"},
		{level + rows("old,#,100, new,#,,Failed", 7, 8), results.GatePassed, ""},
		{level + rows("old,#,,Failed new,#,100,", 7, 20), results.GatePassed, ""},
		{costs + rows("old,#,0,lower new,#,5#,lower", 1, 6), results.GateWorse, "up from zero"},
		{costs + rows("old,#,0,higher new,#,5#,higher", 1, 6), results.GatePassed, ""},
		{costs + rows("old,#,0,lower new,#,0,lower", 1, 6), results.GatePassed, ""},
		{costs + rows("old,#,0,lower new,#,5#,lower", 1, 2), results.GateUnclear, "1 more run"},
	} {
		// The limit is one that an invented +100 % would keep.
		if got, reason := read(t, tc.file).WithDefaultLimit(2).Gate(); got != tc.want || !strings.Contains(reason, tc.says) {
			t.Errorf("%s\ngot %v: %s", tc.file, got, reason)
		}
	}
}

func TestAgainstRefusesUnlikeResults(t *testing.T) {
	today := read(t, "variant,value,unit\na,1,points")
	minimized, _ := results.View{Metrics: []v1alpha1.ComparedMetric{{MetricSelector: v1alpha1.MetricSelector{Better: v1alpha1.Lower}}}}.Apply(today)
	for want, earlier := range map[string]*results.Document{
		"lower is better in the earlier": read(t, "variant,value,better\na,1,lower"),
		"add --minimize":                 minimized,
		`measures value in "s"`:          read(t, "variant,value,unit\na,1,ms"),
	} {
		if _, err := today.Against(earlier); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := minimized.Against(today); err != nil {
		t.Errorf("--minimize does not hold for both sides: %v", err)
	}
}

func TestAgainstSaysWhatHasGone(t *testing.T) {
	const header = "scenario,variant,block,value"
	doc, err := read(t, header+rows("x,a,#,100", 1, 6)).Against(read(t, header+rows("x,a,#,100 x,b,#,100 y,a,#,100", 1, 6)))
	if err != nil {
		t.Fatal(err)
	}
	if status, reason := doc.WithDefaultLimit(0.03).Gate(); status != results.GateBroken || !strings.HasPrefix(reason, "a at y cannot be compared") {
		t.Errorf("got %v: %s", status, reason)
	}
	if got := brief(doc); !strings.Contains(got, "only the earlier result has b") {
		t.Errorf("got %s", got)
	}
}
