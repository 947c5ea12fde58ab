package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

const (
	tuningExample = "examples/tcp-tuning.yaml"
	tuningName    = "tcp-tuning"
	bufferSysctl  = "net.ipv4.tcp_rmem"
	// killAfter is half of the search.
	killAfter = 10
)

// tune gives the nodes small TCP buffers, lets the tuner find that out, and checks what it promises.
func tune(ctx context.Context, d *demo) error {
	step("Shrinking the nodes' TCP receive buffers")
	kernelDefault, err := d.nodes[0].Sysctl(ctx, bufferSysctl)
	for _, node := range d.nodes {
		err = errors.Join(err, node.SetSysctl(ctx, bufferSysctl, "4096 8192 8192"))
	}
	example, readErr := os.ReadFile(tuningExample)
	// The kernel's own value runs beside the tuner's, as a yardstick that the tuner does not see.
	// The two nodes share one machine, perhaps one core, so their trials take turns.
	const added = "  profiles: [default, kernel-defaults]\n  parallelism: 1\n"
	example = bytes.Replace(example, []byte("  tuning:"), []byte(added+"  tuning:"), 1)
	yardstick := &v1alpha1.TuningProfile{ObjectMeta: metav1.ObjectMeta{Name: "kernel-defaults"}}
	yardstick.Spec.Settings = v1alpha1.Settings{"sysctl." + bufferSysctl: v1alpha1.Text(kernelDefault)}
	found, snapshotErr := d.tcpSettings(ctx)
	if err := errors.Join(err, readErr, snapshotErr); err != nil {
		return err
	}

	step("Applying " + tuningExample)
	if err := cmp.Or(d.Client.Create(ctx, yardstick), d.Apply(ctx, example)); err != nil {
		return err
	}
	beforeKill, err := d.followTuning(ctx)
	if err != nil {
		return err
	}
	step("quietbench results " + tuningName)
	if err := d.quietbench(ctx, os.Stdout, "results", tuningName); err != nil {
		return err
	}
	step("quietbench results " + tuningName + " --best -o sysctl")
	if err := d.quietbench(ctx, os.Stdout, "results", tuningName, "--best", "-o", "sysctl"); err != nil {
		return err
	}
	dir := *out + "/demo-tune"
	step("Saving results.json and report.html in " + dir)
	err = cmp.Or(
		d.save(ctx, dir+"/results.json", "results", tuningName, "-o", "json"),
		d.quietbench(ctx, io.Discard, "report", tuningName, "-o", dir+"/report.html"),
	)
	step("Checking")
	return errors.Join(err, d.checkTuning(ctx, beforeKill), lab.Await(ctx, func(ctx context.Context) error {
		now, err := d.tcpSettings(ctx)
		if err != nil || !bytes.Equal(now, found) {
			return cmp.Or(err, fmt.Errorf("the nodes were found with\n%s\nand now have\n%s", found, now))
		}
		fmt.Println("The nodes' settings are as they were found.")
		return nil
	}))
}

// tcpSettings reads each knob on each node.
func (d *demo) tcpSettings(ctx context.Context) ([]byte, error) {
	var all []byte
	for _, node := range d.nodes {
		values, err := node.Command(ctx, "sh", "-c", "cd /proc/sys/net && grep -s . core/somaxconn ipv4/tcp_*").Output()
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	return all, nil
}

func (d *demo) tuningTrials(ctx context.Context) ([]v1alpha1.Trial, error) {
	var trials v1alpha1.TrialList
	err := d.Client.List(ctx, &trials, client.MatchingLabels{v1alpha1.LabelBenchmark: tuningName})
	return trials.Items, err
}

// followTuning prints each trial as it ends, kills the planner midway, and returns the trials that had ended by then.
func (d *demo) followTuning(ctx context.Context) (beforeKill []types.UID, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	ended := map[types.UID]bool{}
	for ; ; time.Sleep(500 * time.Millisecond) {
		var benchmark v1alpha1.Benchmark
		key := client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: tuningName}
		if err := d.Client.Get(ctx, key, &benchmark); err != nil {
			return nil, err
		}
		trials, err := d.tuningTrials(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w (%s)", err, benchmark.Status.Message)
		}
		for _, t := range trials {
			if t.Status.Outcome == "" || ended[t.UID] {
				continue
			}
			ended[t.UID] = true
			value := t.Status.Message
			if t.Status.Outcome == v1alpha1.OutcomeSucceeded {
				value = humanize.Value(t.Status.Metrics[0].Value, t.Status.Metrics[0].Unit)
			}
			buffers := cmp.Or(t.Spec.Settings["sysctl."+bufferSysctl], "as found")
			fmt.Printf("%2d  %-7s  %-15s  tcp_rmem=%-20s  %s\n", len(ended), t.Spec.Purpose, t.Spec.Profile, buffers, value)
		}
		if beforeKill == nil && len(ended) >= killAfter {
			fmt.Println("    Killing the planner, and starting it again.")
			beforeKill = slices.Collect(maps.Keys(ended))
			if err := d.Planner.Restart(); err != nil {
				return nil, err
			}
		}
		switch benchmark.Status.Phase {
		case v1alpha1.BenchmarkSucceeded:
			return beforeKill, nil
		case v1alpha1.BenchmarkFailed:
			return nil, errors.New(benchmark.Status.Message)
		}
	}
}

func (d *demo) checkTuning(ctx context.Context, beforeKill []types.UID) error {
	trials, err := d.tuningTrials(ctx)
	if err != nil {
		return err
	}
	var used int
	proposals := map[int32]bool{}
	for _, t := range trials {
		beforeKill = slices.DeleteFunc(beforeKill, func(uid types.UID) bool { return uid == t.UID })
		if t.Status.Outcome == v1alpha1.OutcomeDisturbed || t.Spec.Profile == "kernel-defaults" {
			continue
		}
		used++
		if t.Spec.Purpose == v1alpha1.PurposeSearch {
			if proposals[t.Spec.Block] {
				return fmt.Errorf("proposal %d ran twice", t.Spec.Block)
			}
			proposals[t.Spec.Block] = true
		}
	}
	doc := results.FromTrials(tuningName, trials)
	best, err := doc.Best("")
	if err != nil {
		return err
	}
	if doc, err = doc.WithBaseline("profile=kernel-defaults"); err != nil {
		return err
	}
	comparisons := doc.Comparisons()
	tuned := comparisons[len(comparisons)-1]
	fmt.Printf("After %d trials, %s against the kernel's defaults: %s.\n", used, tuned.Variant, tuned.Change())
	fmt.Printf("What matters: %s. The advice changes %s.\n",
		strings.Join(best.Matter, ", "), humanize.Count(len(best.Best), "knob"))
	recovered := tuned.Ratio != nil && *tuned.Ratio >= 0.9
	foundCause := slices.Index(best.Matter, "sysctl."+bufferSysctl) == 0
	switch {
	case len(beforeKill) > 0:
		return fmt.Errorf("%d trials that had ended before the kill are gone", len(beforeKill))
	case used > 30 || !recovered || !foundCause:
		return errors.New("the tuner should have recovered 90% within 30 trials, with " + bufferSysctl)
	case len(best.Best) > 2:
		return errors.New("the advice should change at most one knob besides " + bufferSysctl)
	}
	fmt.Println("No trial was lost or repeated.")
	return nil
}
