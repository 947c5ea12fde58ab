package lab

import (
	"io"
	"net/http"
	"strings"
	"time"
)

type podLog struct {
	text    string
	printed time.Time
	ended   chan struct{}
}

func logKey(namespace, pod string) string { return namespace + "/" + pod }

func (s *simulator) serveLog(w http.ResponseWriter, r *http.Request) {
	found, ok := s.logs.Load(logKey(r.PathValue("namespace"), r.PathValue("pod")))
	if !ok {
		http.Error(w, "the container is waiting to start", http.StatusBadRequest)
		return
	}
	log := found.(*podLog)
	query := r.URL.Query()
	var text strings.Builder
	if since, err := time.Parse(time.RFC3339, query.Get("sinceTime")); err != nil || !log.printed.Before(since) {
		printed := log.printed
		for line := range strings.Lines(log.text) {
			if query.Get("timestamps") == "true" {
				text.WriteString(printed.UTC().Format("2006-01-02T15:04:05.000000000Z "))
			}
			text.WriteString(line)
			printed = printed.Add(time.Nanosecond)
		}
	}
	if _, err := io.WriteString(w, text.String()); err != nil {
		return
	}
	if err := http.NewResponseController(w).Flush(); err != nil {
		return
	}
	if query.Get("follow") == "true" {
		select {
		case <-log.ended:
		case <-r.Context().Done():
		}
	}
}
