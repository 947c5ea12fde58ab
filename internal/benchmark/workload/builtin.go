package workload

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

//go:embed kinds/*.yaml
var builtinFiles embed.FS

// Builtin returns the kinds that need no WorkloadKind in the cluster. Callers must not change them.
var Builtin = sync.OnceValue(func() []v1alpha1.WorkloadKind {
	var kinds []v1alpha1.WorkloadKind
	paths, err := fs.Glob(builtinFiles, "kinds/*.yaml")
	utilruntime.Must(err)
	for _, path := range paths {
		data, err := builtinFiles.ReadFile(path)
		utilruntime.Must(err)
		for document := range bytes.SplitSeq(data, []byte("\n---\n")) {
			var kind v1alpha1.WorkloadKind
			utilruntime.Must(yaml.UnmarshalStrict(document, &kind))
			kinds = append(kinds, kind)
		}
	}
	return kinds
})

// UnknownKindError is a name that neither the given kinds nor the built-in ones have.
type UnknownKindError struct {
	Name  string
	Known []string
}

func (e *UnknownKindError) Error() string {
	return fmt.Sprintf("there is no WorkloadKind %q: use one of %s, or add one", e.Name, strings.Join(e.Known, ", "))
}

// Find looks a name up among the given kinds and then the built-in ones. No name means Job.
func Find(name string, kinds []v1alpha1.WorkloadKind) (*v1alpha1.WorkloadKind, error) {
	if name == "" {
		name = "job"
	}
	var known []string
	for _, kind := range slices.Concat(kinds, Builtin()) {
		if strings.EqualFold(kind.Name, name) {
			return &kind, nil
		}
		known = append(known, kind.Name)
	}
	slices.Sort(known)
	return nil, &UnknownKindError{Name: name, Known: slices.Compact(known)}
}
