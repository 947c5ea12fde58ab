package noise

import (
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// logSizes returns the size of each log that the runtime is writing for the pods.
// The kubelet names them NAMESPACE_NAME_UID/CONTAINER/RESTARTS.log.
func logSizes(dir fs.FS, pods sets.Set[types.UID]) map[string]int64 {
	sizes := map[string]int64{}
	entries, _ := fs.ReadDir(dir, ".") // Without the directory, no work is put down to logging.
	for _, entry := range entries {
		uid := entry.Name()[strings.LastIndex(entry.Name(), "_")+1:]
		if !pods.Has(types.UID(uid)) {
			continue
		}
		files, _ := fs.Glob(dir, entry.Name()+"/*/*.log")
		for _, file := range files {
			if info, err := fs.Stat(dir, file); err == nil {
				sizes[file] = info.Size()
			}
		}
	}
	return sizes
}
