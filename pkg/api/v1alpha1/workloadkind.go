package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkloadKind tells the planner how to run one kind of object. One with the
// name of a built-in kind replaces it. Names are matched in any letter case.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=quietbench
// +kubebuilder:printcolumn:name=API,type=string,JSONPath=`.spec.apiVersion`
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.spec.kind`
type WorkloadKind struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the kind.
	Spec WorkloadKindSpec `json:"spec"`
}

// WorkloadKindList is a list of WorkloadKinds.
// +kubebuilder:object:root=true
type WorkloadKindList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WorkloadKind `json:"items"`
}

// WorkloadKindSpec says where a kind's pods are described, and how to tell that it has ended.
type WorkloadKindSpec struct {
	// APIVersion is the workload's group and version.
	// +kubebuilder:validation:MinLength=1
	APIVersion string `json:"apiVersion"`
	// Kind is the workload's kind. It must be namespaced.
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// PodTemplates are the paths of the pod templates in the object, such as spec.template. A * stands for
	// each item of a list or map, and a lone dot for the object itself. With none, the webhook marks the pods.
	// +optional
	PodTemplates []string `json:"podTemplates,omitempty"`
	// Overrides maps a path in the object to the value that it gets, whatever the template says. A null removes
	// the field. Use them to keep a workload from retrying by itself and from deleting its pods.
	// +optional
	Overrides map[string]apiextensionsv1.JSON `json:"overrides,omitempty"`
	// Succeeded is a CEL expression on `object` that is true when the workload has succeeded.
	Succeeded string `json:"succeeded"`
	// Failed is a CEL expression on `object` that is true when the workload has failed.
	Failed string `json:"failed"`
	// Logs says whose logs hold the result.
	// +optional
	Logs LogSource `json:"logs,omitzero"`
	// Install is what `quietbench kinds install` applies.
	// +optional
	Install *Install `json:"install,omitempty"`
}

// LogSource picks logs among a workload's pods.
type LogSource struct {
	// Pods is a CEL expression on `pod` that is true for the pods whose logs count. By default all do.
	// +optional
	Pods string `json:"pods,omitempty"`
	// Container is the container to read. The default is the template's first.
	// +optional
	Container string `json:"container,omitempty"`
}

// Install is where an operator's manifests are.
type Install struct {
	// Manifests are files or URLs, each with any number of documents.
	// +optional
	Manifests []string `json:"manifests,omitempty"`
	// Chart is a Helm chart.
	// +optional
	Chart *Chart `json:"chart,omitempty"`
}

// Chart is a Helm chart and how to install it.
type Chart struct {
	// Name is the chart's name in Repository, or else its path or OCI reference.
	Name string `json:"name"`
	// Repository is the URL of a chart repository.
	// +optional
	Repository string `json:"repository,omitempty"`
	// Version is the chart's version. The default is the latest.
	// +optional
	Version string `json:"version,omitempty"`
	// Release is the release's name. The default is the WorkloadKind's.
	// +optional
	Release string `json:"release,omitempty"`
	// Namespace is the release's namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Values is the content of a values file.
	// +optional
	Values string `json:"values,omitempty"`
}
