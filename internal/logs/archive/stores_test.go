package archive

import (
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/quietbench/quietbench/test/lab"
)

// store keeps objects by their path. It answers the PUT and the GET of S3 and Azure, and Google's upload.
type store struct{ objects sync.Map }

func (s *store) serve(t *testing.T) (host string) {
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /", s.put)
	mux.HandleFunc("PUT /account/missing/", http.NotFound)
	mux.HandleFunc("POST /upload/storage/v1/b/{bucket}/o", s.upload)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if content, found := s.objects.Load(r.URL.Path); found {
			w.Header().Set("Last-Modified", "Thu, 01 Jan 2026 12:00:00 GMT")
			w.Header().Set("Content-Type", "text/plain")
			_, _ = w.Write(content.([]byte))
			return
		}
		http.NotFound(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// put refuses S3's newer checksums, as many compatible stores do.
func (s *store) put(w http.ResponseWriter, r *http.Request) {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Amz-Checksum-") || name == "X-Amz-Sdk-Checksum-Algorithm" || name == "X-Amz-Trailer" {
			http.Error(w, "unsupported header "+name, http.StatusBadRequest)
			return
		}
	}
	content, _ := io.ReadAll(r.Body)
	s.objects.Store(r.URL.Path, content)
	if r.Header.Get("X-Ms-Version") != "" {
		w.WriteHeader(http.StatusCreated)
	}
}

// upload takes two parts: the object's metadata, and then its content.
func (s *store) upload(w http.ResponseWriter, r *http.Request) {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	reader := multipart.NewReader(r.Body, params["boundary"])
	var parts [2][]byte
	for i := range parts {
		part, err := reader.NextPart()
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		parts[i], _ = io.ReadAll(part)
	}
	s.objects.Store("/"+r.PathValue("bucket")+"/"+r.URL.Query().Get("name"), parts[1])
	_ = json.NewEncoder(w).Encode(json.RawMessage(parts[0]))
}

func TestEachKindOfBucket(t *testing.T) {
	host := new(store).serve(t)
	useTestAWS(t)
	for name, value := range map[string]string{
		"STORAGE_EMULATOR_HOST": host,
		// Should Google's SDK look for a metadata server, it gets this one.
		"GCE_METADATA_HOST":      host,
		"AZURE_STORAGE_ACCOUNT":  "account",
		"AZURE_STORAGE_KEY":      "a2V5",
		"AZURE_STORAGE_DOMAIN":   host,
		"AZURE_STORAGE_PROTOCOL": "http",
	} {
		t.Setenv(name, value)
	}
	s3Options := "?region=us-east-1&use_path_style=true&endpoint=http://" + host
	for root, options := range map[string]string{"s3://aws/a": s3Options, "gs://google/a": "", "azblob://azure/a": ""} {
		t.Run(root, func(t *testing.T) {
			a := open(t, root+options)
			url, err := a.Put(t.Context(), keyOf("one"), strings.NewReader("hello\n"))
			lab.Check(t, err)
			address, key, err := Split(url)
			if err != nil || address != root {
				t.Fatalf("%s is split into %s and %s, %v", url, address, key, err)
			}
			if text, err := read(t.Context(), a, key); text != "hello\n" {
				t.Errorf("the log has %q, %v", text, err)
			}
			checkWholeOrNothing(t, a, 10000)
		})
	}

	if _, err := open(t, "azblob://missing").Put(t.Context(), keyOf("two"), strings.NewReader("hello\n")); err == nil {
		t.Error("a log was stored in a container that does not exist")
	}
	withChecksums := open(t, "s3://aws/a"+s3Options+"&request_checksum_calculation=when_supported")
	if _, err := withChecksums.Put(t.Context(), keyOf("two"), strings.NewReader("hello\n")); err == nil {
		t.Error("the store has taken a checksum, so this test shows nothing")
	}
}
