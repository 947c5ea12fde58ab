package kinds

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (o Operator) installChart(ctx context.Context, chart *v1alpha1.Chart) error {
	flags := []string{
		"upgrade", "--install", "--create-namespace", "--values=-",
		"--repo=" + chart.Repository, "--version=" + chart.Version,
	}
	return o.helm(ctx, chart, flags, chart.Name)
}

func (o Operator) uninstallChart(ctx context.Context, chart *v1alpha1.Chart) error {
	return o.helm(ctx, chart, []string{"uninstall", "--ignore-not-found"})
}

// helm runs the user's own helm, which has the logins of their repositories.
func (o Operator) helm(ctx context.Context, chart *v1alpha1.Chart, flags []string, afterRelease ...string) error {
	release := []string{"--namespace=" + cmp.Or(chart.Namespace, o.Namespace), "--", cmp.Or(chart.Release, o.Kind.Name)}
	args := slices.Concat(flags, helmFlags(o.Connection), release, afterRelease)
	cmd := exec.CommandContext(ctx, "helm", args...)
	if token := *o.Connection.BearerToken; token != "" {
		// Other users of this machine could read a flag.
		cmd.Env = append(os.Environ(), "HELM_KUBETOKEN="+token)
	}
	cmd.Stdin = strings.NewReader(chart.Values)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("helm: %w\n%s", err, bytes.TrimSpace(output))
	}
	return nil
}

// helmFlags translates kubectl's flags, so that helm acts on the same cluster as the same user.
func helmFlags(connection *genericclioptions.ConfigFlags) []string {
	var flags []string
	add := func(name, value string) {
		if value != "" {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	add("kubeconfig", *connection.KubeConfig)
	add("kube-context", *connection.Context)
	add("kube-apiserver", *connection.APIServer)
	add("kube-ca-file", *connection.CAFile)
	add("kube-tls-server-name", *connection.TLSServerName)
	add("kube-as-user", *connection.Impersonate)
	for _, group := range *connection.ImpersonateGroup {
		add("kube-as-group", group)
	}
	if *connection.Insecure {
		add("kube-insecure-skip-tls-verify", "true")
	}
	return flags
}

// checkHelmCanFollow refuses the flags that helm lacks. It would act on another cluster, or as another user.
func checkHelmCanFollow(connection *genericclioptions.ConfigFlags) error {
	for _, flag := range []struct{ name, value string }{
		{"cluster", *connection.ClusterName},
		{"user", *connection.AuthInfoName},
		{"client-certificate", *connection.CertFile},
		{"client-key", *connection.KeyFile},
		{"as-uid", *connection.ImpersonateUID},
		{"as-user-extra", strings.Join(*connection.ImpersonateUserExtra, "")},
		{"proxy-url", *connection.ProxyURL},
	} {
		if flag.value != "" {
			return fmt.Errorf("this kind is installed with helm, which has no flag like --%s: "+
				"put that setting in a context of the kubeconfig, and pass --context", flag.name)
		}
	}
	return nil
}
