package kernel

import (
	"errors"
	"fmt"
)

// converge makes every file read as its entry says, and returns the entries for which it could not.
//
// Only the read-back decides, because settings depend on each other: a minimum
// is refused until its maximum has moved, and dirty_bytes refuses 0 but becomes
// 0 once dirty_ratio is written. That is also why there is a second pass.
func converge(entries []entry, check, write func(entry) error) ([]entry, error) {
	writeErrs := map[entry]error{}
	for range 2 {
		for _, e := range entries {
			if check(e) != nil {
				writeErrs[e] = write(e)
			}
		}
	}
	var failed []entry
	var errs []error
	for _, e := range entries {
		err := check(e)
		if err == nil {
			continue
		}
		if writeErrs[e] != nil {
			err = fmt.Errorf("the kernel refused %q: %w", e.Value, writeErrs[e])
		}
		// A wildcard can stand for hundreds of files that fail alike.
		if len(failed) == 0 || failed[len(failed)-1].Setting != e.Setting {
			errs = append(errs, settingError(e.Setting, err))
		}
		failed = append(failed, e)
	}
	return failed, errors.Join(errs...)
}

func settingError(name string, err error) error {
	return fmt.Errorf("setting %s: %w", name, err)
}
