package install

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/cli/manifest"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/programs"
	"github.com/quietbench/quietbench/test/stack"
)

func helmTemplate(t *testing.T, values string, flags ...string) (string, error) {
	args := []string{
		"template", "quietbench", chart, "-n", namespace, "--kube-version", programs.KubernetesVersion, "--values", "-",
	}
	return stack.Run(t, filepath.Join(t.TempDir(), "no-cluster"), values, "helm", append(args, flags...)...)
}

func render(t *testing.T, flags ...string) []manifest.Document {
	output, err := helmTemplate(t, "", flags...)
	lab.Check(t, err)
	documents, _, err := manifest.Read(strings.NewReader(output), "chart")
	lab.Check(t, err)
	return documents
}

// This covers the values that TestInstall leaves alone, and the agent's pod, which it cannot run.
func TestContainersGetFlagsThatExistAndVolumesThatDo(t *testing.T) {
	for _, values := range []string{
		"archive.claim=logs,pool.prometheus.url=http://prometheus,pool.prometheus.tokenSecret=token," +
			"pool.prometheus.caConfigMap=ca,pool.prometheus.queries.cpu=load{a=\"b: c\"}",
		"archive.url=s3://bucket,archive.credentialsSecret=s3,certificates.certManager=true," +
			"scheduler.mode=cluster,agent.extraArgs={--max-steal=1},server.user=null",
		"agent.enabled=false,nodeTuningOperator.enabled=true",
	} {
		checked := 0
		for _, document := range render(t, "--set", values) {
			if !slices.Contains([]string{"Deployment", "DaemonSet", "Job"}, document.Kind) {
				continue
			}
			var workload appsv1.Deployment
			lab.Check(t, yaml.Unmarshal(document.JSON, &workload))
			pod := workload.Spec.Template.Spec
			volumes := map[string]bool{}
			for _, volume := range pod.Volumes {
				volumes[volume.Name] = true
			}
			for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
				for _, mount := range container.VolumeMounts {
					if !volumes[mount.Name] {
						t.Errorf("%s mounts %s, which is no volume", container.Name, mount.Name)
					}
				}
				if len(container.Command) == 0 {
					_, err := stack.Run(t, "", "", "quietbench", append(container.Args, "--help")...)
					lab.Check(t, err)
					checked++
				}
			}
		}
		if checked < 4 {
			t.Errorf("only %d containers were rendered", checked)
		}
	}
}

func TestTheSchedulersTagIsAReleaseOfKubernetes(t *testing.T) {
	for version, want := range map[string]string{
		"1.33": "v1.33.0", "v1.31.7-eks-0a21954": "v1.31.7", "v1.32.4-gke.1698000": "v1.32.4", "v1.30.14+k3s1": "v1.30.14",
	} {
		output, err := helmTemplate(t, "", "--kube-version", version)
		if err != nil || !strings.Contains(output, `kube-scheduler:`+want+`"`) {
			t.Errorf("for %s, the scheduler is not %s: %v", version, want, err)
		}
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for values, text := range map[string]string{
		"scheduler: {mode: both}":            "mode",
		"pool: {maxHolds: 1h}":               "maxHolds",
		"pool: {maxHold: 1 day}":             "maxHold",
		"archive: {url: s3://a, claim: log}": "either archive.url or archive.claim",
	} {
		_, err := helmTemplate(t, values)
		wantError(t, err, text)
	}
}
