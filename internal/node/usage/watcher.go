package usage

import (
	"errors"
	"io/fs"

	"github.com/fsnotify/fsnotify"
	"github.com/go-logr/logr"
)

// dirWatcher reports the entries that are made or removed in some directories.
// Where it fails, a Recorder still polls, and leaves out more of what ended containers used.
type dirWatcher struct {
	changed func(path string)
	log     logr.Logger
	// inotify is nil until a directory is added.
	inotify   *fsnotify.Watcher
	hasFailed bool
}

func (w *dirWatcher) add(dir string) {
	err := w.start()
	if err == nil {
		err = w.inotify.Add(dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !w.hasFailed {
		w.hasFailed = true
		w.log.Error(err, "Cannot watch the cgroups, so the usage of containers that end may be missing")
	}
}

func (w *dirWatcher) start() error {
	if w.inotify != nil {
		return nil
	}
	inotify, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	w.inotify = inotify
	events := make(chan string, eventBuffer)
	go forward(inotify, events)
	go func() {
		for path := range events {
			w.changed(path)
		}
	}()
	return nil
}

// eventBuffer has room for the containers of a full node.
const eventBuffer = 1024

// forward never blocks, so that inotify never waits for the handler. The next poll makes up for a lost event.
func forward(inotify *fsnotify.Watcher, paths chan<- string) {
	defer close(paths)
	for {
		select {
		case <-inotify.Errors:
		case event, open := <-inotify.Events:
			if !open {
				return
			}
			if event.Has(fsnotify.Create|fsnotify.Remove) && len(paths) < cap(paths) {
				paths <- event.Name
			}
		}
	}
}

func (w *dirWatcher) remove(dir string) {
	if w.inotify != nil {
		_ = w.inotify.Remove(dir) // The watch may have gone with the directory.
	}
}

func (w *dirWatcher) close() {
	if w.inotify != nil {
		w.inotify.Close()
	}
}
