package report

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/resultstest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
)

var screenshots = flag.String("screenshots", "", "directory in which to leave pictures of the reports")

const markup = `</title></svg></pre><script>document.title="x"</script><img src=x>"'&`

// matrix has builds that compete in each scenario of streams. Node 3 is slow.
func matrix(builds int, streams ...int) []v1alpha1.Trial {
	rng := rand.New(rand.NewPCG(1, 2))
	var trials []v1alpha1.Trial
	for i, n := range streams {
		for build := range builds {
			values := make([]float64, 10)
			for block := range values {
				values[block] = 9e9 * math.Sqrt(float64(n)) * (1 + 0.05*math.Sin(float64(build)) + 0.006*rng.NormFloat64())
				if block%5 == 3 {
					values[block] *= 0.93
				}
			}
			scenario := fmt.Sprint("streams=", n)
			runs := resultstest.Trials(fmt.Sprintf("build=v1.%d,%s", build, scenario), "build=v1.0,"+scenario, values...)
			trials = append(trials, resultstest.With(runs, func(t *v1alpha1.Trial) {
				t.Spec.Scenario, t.Spec.Build, t.Spec.Index = scenario, fmt.Sprint("v1.", build), int32(i*builds+build)
				t.Spec.Params = v1alpha1.Params{"streams": {Raw: fmt.Append(nil, n)}}
			})...)
		}
	}
	return trials
}

func everything() []v1alpha1.Trial {
	trials := matrix(3, 1, 2, 4, 8)
	trials[11].Status.Outcome, trials[11].Status.Reason, trials[11].Status.Message = v1alpha1.OutcomeDisturbed, "Noise", "steal was 9%"
	trials[25].Status.Outcome, trials[25].Status.Reason, trials[25].Status.LogTail = v1alpha1.OutcomeFailed, "WorkloadFailed", "connection refused"
	search := resultstest.Trials("search", "build=v1.0,streams=1", 9e9, 8.7e9, 9.2e9, 9.1e9, 9.6e9, 8.9e9, 9.5e9, 9.7e9, 9.65e9)
	return append(trials, resultstest.With(search, func(t *v1alpha1.Trial) {
		t.Spec.Purpose, t.Spec.Scenario = v1alpha1.PurposeSearch, "streams=1"
		t.Spec.Knobs = v1alpha1.Settings{"window": v1alpha1.Text(fmt.Sprint(t.Spec.Block))}
	})...)
}

func withMarkup() []v1alpha1.Trial {
	long := markup + strings.Repeat("w", 200)
	return resultstest.With(everything(), func(t *v1alpha1.Trial) {
		for _, text := range []*string{
			&t.Name, &t.Spec.Variant, &t.Spec.Baseline, &t.Spec.Scenario, &t.Spec.Build, &t.Spec.Profile, &t.Status.Message, &t.Status.LogTail,
			&t.Status.Log, &t.Status.Metrics[0].Name, &t.Status.Nodes[0].Name, &t.Status.Nodes[0].Kernel, &t.Status.Containers[0].Image,
		} {
			*text += long
		}
	})
}

// seen is what the browser finds on a page.
type seen struct {
	Title, Text, Background                       string
	Rows, Dots, Lines, Foreign, Overflow, Crowded int
}

const inspect = `({
	Title: document.title, Text: document.body.innerText, Background: getComputedStyle(document.body).backgroundColor,
	Rows: document.querySelectorAll('#results tbody tr').length,
	Dots: [...document.querySelectorAll('#results circle.run')].filter(e => e.getBoundingClientRect().width > 0).length,
	Lines: document.querySelectorAll('polyline').length,
	Foreign: document.querySelectorAll('script, img, link, [src]').length + performance.getEntriesByType('resource').length,
	Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
	Crowded: [...document.querySelectorAll('text:not(.y) + text:not(.y)')]
		.filter(e => e.getBoundingClientRect().left < e.previousElementSibling.getBoundingClientRect().right).length,
})`

func openBrowser(t *testing.T) context.Context {
	t.Helper()
	chromium, err := programs.Find(t.Context(), "chromium")
	lab.Check(t, err)
	// The pages are files, so the browser needs no host at all.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func view(browser context.Context, t *testing.T, file, scheme string) seen {
	t.Helper()
	_, err := chromedp.Call(browser, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	lab.Check(t, err)
	lab.Check(t, chromedp.Do(browser, chromedp.EmulateViewport(1280, 900), chromedp.Navigate("file://"+file)))
	got, err := chromedp.Run(browser, chromedp.Evaluate[seen](inspect))
	lab.Check(t, err)
	if *screenshots != "" {
		picture, err := chromedp.Run(browser, chromedp.FullScreenshot(100))
		lab.Check(t, err)
		lab.Check(t, os.WriteFile(filepath.Join(*screenshots, filepath.Base(file)+"."+scheme+".png"), picture, 0o644))
	}
	return got
}

func render(t *testing.T, name string, trials []v1alpha1.Trial) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := Write(&page, results.FromTrials(name, trials)); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestReportInChromium(t *testing.T) {
	browser := openBrowser(t)
	for _, tc := range []struct {
		name              string
		trials            []v1alpha1.Trial
		rows, dots, lines int
		texts             []string
	}{
		{"two", matrix(2, 1), 2, 20, 1, []string{
			"build=v1.1 is better than build=v1.0 at streams=1", "outlier", "iperf3@sha256:0123abcd", "6.1.0",
		}},
		{"two-hundred", matrix(100, 1, 4), 200, 2000, 104, []string{"Of 198 comparisons", "best first", "94 more"}},
		{"everything", everything(), 12, 119, 8, []string{"steal was 9%", "WorkloadFailed", "9.7 Gbit/s with window=7", "By streams", "By build"}},
		{"markup", withMarkup(), 12, 119, 8, []string{markup}},
	} {
		file := filepath.Join(t.TempDir(), tc.name+".html")
		if err := os.WriteFile(file, render(t, tc.name, tc.trials), 0o644); err != nil {
			t.Fatal(err)
		}
		for scheme, background := range map[string]string{"light": "rgb(246, 247, 249)", "dark": "rgb(14, 17, 23)"} {
			got := view(browser, t, file, scheme)
			for _, text := range tc.texts {
				if !strings.Contains(got.Text, text) {
					t.Errorf("%s does not show %q", tc.name, text)
				}
			}
			got.Text = ""
			if want := (seen{Title: tc.name + " · quietbench", Background: background, Rows: tc.rows, Dots: tc.dots, Lines: tc.lines}); got != want {
				t.Errorf("%s in %s:\n got %+v\nwant %+v", tc.name, scheme, got, want)
			}
		}
	}
}

func TestTheReportGatesEveryResult(t *testing.T) {
	trials := resultstest.With(matrix(2, 1), func(t *v1alpha1.Trial) {
		t.Status.Metrics[1].Labels["size"] = markup
		if t.Spec.Build == "v1.1" {
			t.Status.Metrics[1].Value *= 2
		}
	})
	latency := v1alpha1.ComparedMetric{MetricSelector: v1alpha1.MetricSelector{Name: "latency"}, FailIfWorse: "10%"}
	var page bytes.Buffer
	if err := Write(&page, results.FromTrials("suite", trials, v1alpha1.ComparedMetric{}, latency)); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "suite.html")
	if err := os.WriteFile(file, page.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	got := view(openBrowser(t), t, file, "light")
	for _, text := range []string{"Gate failed", "by more than 10.0% in latency{", "All results, worst first", "<script>"} {
		if !strings.Contains(got.Text, text) {
			t.Errorf("the report does not show %q:\n%s", text, got.Text)
		}
	}
}

func TestHistoryFollowsFilesAndThenPlans(t *testing.T) {
	file := func(builds ...string) *results.Document {
		var trials []v1alpha1.Trial
		for i, build := range slices.Backward(builds) {
			trials = append(trials, resultstest.With(resultstest.Trials("build="+build, "build="+builds[0], 1, 2), func(t *v1alpha1.Trial) {
				t.Spec.Build, t.Spec.Index = build, int32(i)
			})...)
		}
		return results.FromTrials("tcp", trials)
	}
	got := buildOrder(results.Merge([]*results.Document{file("v8", "v9"), file("v10", "v11")}))
	if want := []string{"v8", "v9", "v10", "v11"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAwkwardResultsAreDrawn(t *testing.T) {
	failed := func(t *v1alpha1.Trial) { t.Status = v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeFailed} }
	sizes := func(t *v1alpha1.Trial) {
		t.Status.Metrics[0] = v1alpha1.Metric{Name: "latency", Value: 2, Unit: "s", Labels: map[string]string{"size": "64"}}
	}
	for want, trials := range map[string][]v1alpha1.Trial{
		"No run has given a result": nil,
		"Not shown: 50 more runs":   resultstest.With(resultstest.Trials("a", "a", make([]float64, 250)...), failed),
		"zero or negative":          slices.Concat(resultstest.Trials("a", "a", 0, 1, 0), resultstest.Trials("b", "a", -1, 0, 1)),
		"up from zero":              slices.Concat(resultstest.Trials("a", "a", 0, 0, 0), resultstest.Trials("b", "a", 1, 2, 3)),
		"no interval":               slices.Concat(resultstest.Trials("a", "a", 1e-9), resultstest.Trials("b", "a", 1e12)),
		"By message size":           resultstest.With(resultstest.Trials("a", "a", 1, 1), sizes),
	} {
		page := string(render(t, "tcp", trials))
		if !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
		for _, broken := range []string{"NaN", "Inf", "ZgotmplZ"} {
			if strings.Contains(page, broken) {
				t.Errorf("the page that says %q has %s in it", want, broken)
			}
		}
	}
}
