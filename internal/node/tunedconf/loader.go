package tunedconf

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// loader merges a profile over those that it includes, as TuneD does.
type loader struct {
	*Import
	lookup   Lookup
	loaded   []string
	sections []*section
}

func (l *loader) load(name, text string) error {
	sections, err := parse(text, 1)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, s := range sections {
		if s.name != "main" {
			continue
		}
		for _, included := range splitList(s.take("include")) {
			if err := l.include(included); err != nil {
				return err
			}
		}
		l.Spec.Description = s.take("summary")
		s.take("description")
	}
	for _, s := range sections {
		l.merge(s)
	}
	return nil
}

func (l *loader) include(name string) error {
	name, optional := strings.CutPrefix(name, "-")
	switch {
	case slices.Contains(l.loaded, name):
		return nil
	case len(l.loaded) > maxIncludes:
		return fmt.Errorf("more than %d profiles are included", maxIncludes)
	case strings.ContainsAny(name, "${}/") || name == "..":
		l.leaveOut("[main] include="+name, "only a profile's plain name is followed")
		return nil
	}
	l.loaded = append(l.loaded, name)
	text, err := l.lookup(name)
	switch {
	case err == nil:
		return l.load(name, text)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !optional:
		l.leaveOut("[main] include="+name, "that profile was not found")
	}
	return nil
}

func (l *loader) merge(s *section) {
	replace := isTrue(s.take("replace"))
	dropped := splitList(s.take("drop"))
	known := findSection(l.sections, s.name)
	if known == nil {
		l.sections = append(l.sections, s)
		return
	}
	if replace {
		known.entries = nil
	}
	for _, key := range dropped {
		known.take(key)
	}
	for _, e := range s.entries {
		known.put(e)
	}
}
