package workload

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// IsSuspended reports whether the object may make no pods yet, which is how Kueue and other queues hold it back.
func IsSuspended(object *unstructured.Unstructured) bool {
	inSpec, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend")
	inRunPolicy, _, _ := unstructured.NestedBool(object.Object, "spec", "runPolicy", "suspend")
	return inSpec || inRunPolicy
}

// LeavesPodsRunning reports whether the object's other pods go on when the one that it succeeds by has ended.
func LeavesPodsRunning(object *unstructured.Unstructured) bool {
	policy, _, _ := unstructured.NestedString(object.Object, "spec", "runPolicy", "cleanPodPolicy")
	return policy == "None"
}
