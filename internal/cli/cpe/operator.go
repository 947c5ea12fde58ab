package cpe

import (
	"cmp"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// plainJobs is the name of the operator that CPE ships for Jobs.
const plainJobs = "none"

type operatorSpec struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Adaptor    string `json:"adaptor"`
	CRD        urls   `json:"crd"`
	Deploy     struct {
		Namespace string `json:"namespace"`
		YAML      urls   `json:"yaml"`
		Helm      struct {
			Entity   string `json:"entity"`
			Release  string `json:"release"`
			RepoName string `json:"repoName"`
			URL      string `json:"url"`
			User     string `json:"user"`
			Password string `json:"password"`
			Values   string `json:"valuesYaml"`
		} `json:"helm"`
	} `json:"deploySpec"`
}

type urls struct {
	Host  string   `json:"host"`
	Paths []string `json:"paths"`
}

func (u urls) list() (list []string) {
	for _, path := range u.Paths {
		list = append(list, u.Host+path)
	}
	return list
}

// adaptors names the built-in kind that ends as each of CPE's adaptors expects.
var adaptors = map[string]string{
	"":         "job",
	"default":  "job",
	"ripsaw":   "benchmark-operator",
	"mpi":      "mpijob",
	"kubeflow": "pytorchjob",
}

// kindName keeps an operator from replacing a built-in kind for the whole cluster.
func kindName(operator string) string {
	if _, err := workload.Find(operator, nil); err == nil && operator != "" {
		return "cpe-" + operator
	}
	return operator
}

func (c *converter) operator() error {
	source, err := decode[operatorSpec](c)
	if err != nil {
		return err
	}
	from, name := source.Spec, source.Metadata.Name
	if from.APIVersion == "" || from.Kind == "" {
		return errors.New("spec.apiVersion and spec.kind are needed")
	}
	spec, err := c.describeKind(from)
	if err != nil {
		return err
	}
	spec.Install = c.install(from, kindName(name))
	isBuiltinJob := spec.APIVersion == "batch/v1" && spec.Kind == "Job" && spec.Install == nil
	if name == plainJobs && isBuiltinJob {
		return nil
	}
	c.kinds[name] = spec
	metadata := source.Metadata
	metadata.Name = kindName(name)
	metadata.Namespace = ""
	return emit(c, "WorkloadKind", metadata, spec)
}

// describeKind uses the built-in kind if there is one, because CPE's adaptors cannot tell that a workload has failed.
func (c *converter) describeKind(from operatorSpec) (v1alpha1.WorkloadKindSpec, error) {
	wanted := schema.FromAPIVersionAndKind(from.APIVersion, from.Kind)
	spec := v1alpha1.WorkloadKindSpec{APIVersion: from.APIVersion, Kind: from.Kind}
	for _, kind := range workload.Builtin() {
		switch known := schema.FromAPIVersionAndKind(kind.Spec.APIVersion, kind.Spec.Kind); {
		case known == wanted:
			return kind.Spec, nil
		case known.GroupKind() == wanted.GroupKind():
			spec.PodTemplates = kind.Spec.PodTemplates
		}
	}
	if adaptors[from.Adaptor] == "" {
		c.warn("there is no adaptor %q, so the conditions Complete and Failed are read", from.Adaptor)
	}
	like, err := workload.Find(adaptors[from.Adaptor], nil)
	if err != nil {
		return spec, err
	}
	spec.Succeeded, spec.Failed = like.Spec.Succeeded, like.Spec.Failed
	if from.Adaptor == "mpi" {
		// The launcher's labels have changed from version to version, and its name has not.
		spec.Logs.Pods = `pod.metadata.name.contains("-launcher")`
	}
	c.warn("%s %s is not built in: check its succeeded and failed, and add overrides that keep it from retrying",
		from.APIVersion, from.Kind)
	if len(spec.PodTemplates) == 0 {
		c.warn("add its podTemplates, or label the Benchmarks' namespaces %s=true", v1alpha1.LabelMarkPods)
	}
	return spec, nil
}

func (c *converter) install(from operatorSpec, name string) *v1alpha1.Install {
	install := &v1alpha1.Install{Manifests: from.CRD.list()}
	helm := from.Deploy.Helm
	if helm.Entity == "" {
		install.Manifests = append(install.Manifests, from.Deploy.YAML.list()...)
	} else {
		install.Chart = &v1alpha1.Chart{
			Name: helm.Entity, Repository: helm.URL, Release: cmp.Or(helm.Release, helm.Entity+"-release"),
			Namespace: from.Deploy.Namespace, Values: helm.Values,
		}
		if len(from.Deploy.YAML.Paths) > 0 {
			c.warn("deploySpec.yaml is left out, as CPE ignores it beside a chart")
		}
		if helm.User != "" || helm.Password != "" {
			c.warn("the chart's user and password are left out: pull the chart with helm, and name its file")
		}
	}
	if install.Chart == nil && len(install.Manifests) == 0 {
		return nil
	}
	command := "quietbench kinds install " + name
	if from.Deploy.Namespace != "" {
		command += " -n " + from.Deploy.Namespace
	}
	c.warn("the operator is not installed by itself: run %s", command)
	return install
}
