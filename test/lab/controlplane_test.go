package lab

import (
	"errors"
	"testing"
)

func TestAMissingControlPlaneIsSkippedOnlyOutsideCI(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("QUIETBENCH_CACHE", t.TempDir())
	for ci, wantSkip := range map[string]bool{"": true, "true": false} {
		t.Setenv("CI", ci)
		// helm stands in for etcd, because without conda there is no download to try for it.
		_, err := new(Cluster).startControlPlaneProgram(t.Context(), "helm")
		if err == nil || errors.Is(err, ErrUnavailable) != wantSkip {
			t.Errorf("with CI=%q the error is %v, and whether tests skip on it should be %t", ci, err, wantSkip)
		}
	}
}
