package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -f FILE",
		Short: "Apply a Benchmark, follow it, and print the comparison",
		Long: "Apply the files, follow each Benchmark in them, and print its comparison. Only what is new runs.\n" +
			"Ctrl-C detaches and leaves the Benchmark running.",
		Example: "  quietbench run -f examples/tcp-buffers.yaml\n" +
			"  quietbench run -f pr.yaml --fail-if-worse 3% -o markdown",
		Args: cobra.NoArgs,
	}
	files, clusterFlags, gate := addFileFlag(cmd), addClusterFlags(cmd), addGateFlags(cmd)
	output := addOutputFlag(cmd, comparisonFormats...)
	fresh := cmd.Flags().Bool("fresh", false, "delete a Benchmark of the same name, and its results, first")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		b, err := readBenchmarks(cmd, *files)
		if err != nil {
			return err
		}
		c, err := clusterFlags.connect()
		if err != nil {
			return err
		}
		if err := b.addCluster(cmd, c); err != nil {
			return err
		}
		plans, err := b.plans(cmd)
		if err != nil {
			return err
		}
		for _, p := range plans {
			fmt.Fprintln(cmd.ErrOrStderr(), summarize(p))
		}
		if *fresh {
			if err := c.deleteAndWait(cmd.Context(), b.benchmarks); err != nil {
				return err
			}
		}
		if err := c.applyAll(cmd, b.documents); err != nil {
			return err
		}
		var errs []error
		for _, benchmark := range b.benchmarks {
			errs = append(errs, c.follow(cmd, client.ObjectKeyFromObject(benchmark), gate, *output))
		}
		return errors.Join(errs...)
	}
	return cmd
}

// applyAll applies the Benchmarks last, so that they find what they name.
func (c *cluster) applyAll(cmd *cobra.Command, documents []manifest.Document) error {
	for _, benchmarks := range []bool{false, true} {
		for _, document := range documents {
			if (document.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("Benchmark")) != benchmarks {
				continue
			}
			if err := c.apply(cmd, document); err != nil {
				return fmt.Errorf("%s: %w", document, err)
			}
		}
	}
	return nil
}

func (c *cluster) apply(cmd *cobra.Command, document manifest.Document) error {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(document.JSON); err != nil {
		return err
	}
	namespaced, err := c.IsObjectNamespaced(object)
	if err != nil {
		return err
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), c.namespace))
	}
	// A saved object has these, and an apply must not.
	object.SetResourceVersion("")
	object.SetUID("")
	object.SetManagedFields(nil)
	err = c.Apply(cmd.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("quietbench"), client.ForceOwnership)
	if apierrors.IsForbidden(err) && !namespaced && c.Get(cmd.Context(), client.ObjectKeyFromObject(object), object) == nil {
		warn(cmd, fmt.Sprintf("%s: only an administrator may change it, so the cluster's is used", document))
		return nil
	}
	return err
}

// deleteAndWait returns once the Benchmarks' Trials are gone too, so that no old result can be read as new.
func (c *cluster) deleteAndWait(ctx context.Context, benchmarks []*v1alpha1.Benchmark) error {
	for _, benchmark := range benchmarks {
		if err := c.Delete(ctx, benchmark, client.PropagationPolicy(metav1.DeletePropagationForeground)); client.IgnoreNotFound(err) != nil {
			return err
		}
		if err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			err := c.Get(ctx, client.ObjectKeyFromObject(benchmark), &v1alpha1.Benchmark{})
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}); err != nil {
			return err
		}
	}
	return nil
}
