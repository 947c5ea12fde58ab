package workload

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// referenceField is a field that names an object, by Kubernetes' conventions. Custom kinds mostly follow them too.
type referenceField struct {
	// parent is the field that holds this one. It is empty if any will do.
	parent, field string
	kind          string
}

var referenceFields = []referenceField{
	{"configMap", "name", "ConfigMap"},
	{"configMapRef", "name", "ConfigMap"},
	{"configMapKeyRef", "name", "ConfigMap"},
	{"", "configMapName", "ConfigMap"},
	{"secret", "name", "Secret"},
	{"secrets", "name", "Secret"},
	{"secretRef", "name", "Secret"},
	{"secretKeyRef", "name", "Secret"},
	{"imagePullSecrets", "name", "Secret"},
	{"nodePublishSecretRef", "name", "Secret"},
	{"", "secretName", "Secret"},
	{"persistentVolumeClaim", "claimName", "PersistentVolumeClaim"},
	{"", "serviceAccount", "ServiceAccount"},
	{"", "serviceAccountName", "ServiceAccount"},
	{"resourceClaims", "resourceClaimName", "ResourceClaim"},
	{"resourceClaims", "resourceClaimTemplateName", "ResourceClaimTemplate"},
}

// FindsReferencesTo reports whether RenameReferences knows the fields by which objects of a kind are named.
func FindsReferencesTo(kind string) bool {
	namesKind := func(r referenceField) bool { return r.kind == kind }
	return kind == "Role" || kind == "RoleBinding" || slices.ContainsFunc(referenceFields, namesKind)
}

// RenameReferences makes an object refer to each input by its generated name.
// It changes only fields that are references, never a command or other text.
func RenameReferences(object *unstructured.Unstructured, inputs []v1alpha1.Input) {
	for _, input := range inputs {
		if input.GeneratedName == "" {
			continue
		}
		for key, value := range object.Object {
			if !isUserData(key) {
				renameUnder(key, value, input)
			}
		}
	}
}

// isUserData reports whether a field is a map whose keys the user chooses.
func isUserData(field string) bool {
	return slices.Contains([]string{"metadata", "data", "stringData", "binaryData", "nodeSelector", "matchLabels"}, field)
}

func renameUnder(parent string, value any, input v1alpha1.Input) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			renameUnder(parent, item, input)
		}
	case map[string]any:
		for field, inner := range value {
			// A RoleBinding's roleRef and subjects, among others, give the kind beside the name.
			hasKindBeside := field == "name" && value["kind"] == input.Kind
			if inner == input.Name && (hasKindBeside || isReference(parent, field, input.Kind)) {
				value[field] = input.GeneratedName
			} else if !isUserData(field) {
				renameUnder(field, inner, input)
			}
		}
	}
}

func isReference(parent, field, kind string) bool {
	return slices.Contains(referenceFields, referenceField{parent, field, kind}) ||
		slices.Contains(referenceFields, referenceField{"", field, kind})
}
