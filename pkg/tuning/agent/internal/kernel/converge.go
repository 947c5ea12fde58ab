package kernel

import (
	"errors"
	"fmt"
	"syscall"
)

// failure is a file that does not read as its entry says.
type failure struct {
	entry
	err error
	// refused is true if the write itself failed.
	refused bool
}

// converge makes every file read as its entry says, and returns those for which it could not.
//
// Only the read-back decides, because settings depend on each other: a minimum
// is refused until its maximum has moved, and dirty_bytes refuses 0 but becomes
// 0 once dirty_ratio is written. That is also why there is a second pass.
func converge(entries []entry, check, write func(entry) error) []failure {
	writeErrs := map[entry]error{}
	for range 2 {
		for _, e := range entries {
			if check(e) != nil {
				writeErrs[e] = write(e)
			}
		}
	}
	var failures []failure
	for _, e := range entries {
		err := check(e)
		switch writeErr := writeErrs[e]; {
		case err == nil:
		case writeErr == nil:
			failures = append(failures, failure{entry: e, err: err})
		default:
			err = fmt.Errorf("the kernel refused %q: %w%s", e.Value, writeErr, hintFor(writeErr))
			failures = append(failures, failure{entry: e, err: err, refused: true})
		}
	}
	return failures
}

func hintFor(err error) string {
	switch {
	case errors.Is(err, syscall.EPERM):
		return " (the agent may need another capability in agent.securityContext, such as SYS_RAWIO)"
	case errors.Is(err, syscall.EROFS):
		return " (a node that is a container, as in kind, cannot change sysfs)"
	}
	return ""
}

// describe returns an error that names each setting once: a wildcard can stand for hundreds of files that fail alike.
func describe(failures []failure) error {
	var errs []error
	for i, failed := range failures {
		if i == 0 || failures[i-1].Setting != failed.Setting {
			errs = append(errs, settingError(failed.Setting, failed.err))
		}
	}
	return errors.Join(errs...)
}

func settingError(name string, err error) error {
	return fmt.Errorf("setting %s: %w", name, err)
}
