// Package admin holds what looks after an installation: its certificates (certs),
// checking it (doctor), restoring all nodes before it is removed (drain), and
// installing the operators of workload kinds (kinds).
//
// It may import pkg/api, kube, pool, benchmark/workload and cli/manifest. Only cmd may import it.
package admin
