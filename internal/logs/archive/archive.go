// Package archive keeps raw logs in a directory, or in a bucket of S3, Google Cloud Storage or Azure.
//
// A log is stored whole or not at all, so a failed Put can simply be repeated.
// Nothing is ever deleted.
package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // registers azblob://
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/gcsblob" // registers gs://
	_ "gocloud.dev/blob/s3blob"  // registers s3://

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// layout is the first part of each key. It changes if the meaning of the other parts does.
	layout = "v1"
	// keyDepth is the number of parts in a key.
	keyDepth = 4
)

// Archive is a place for logs. It is safe for concurrent use.
type Archive struct {
	bucket *blob.Bucket
	// root is the address without its options, which may be private.
	root url.URL
}

var bucketSchemes = []string{"s3", "gs", "azblob"}

// Open takes file:///directory or SCHEME://bucket/prefix, and does not contact the store.
// A bucket takes gocloud.dev's options in the query, and credentials as its cloud's SDK does.
func Open(ctx context.Context, address string) (*Archive, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("parsing the archive's address: %w", errors.Unwrap(err))
	}
	a := &Archive{root: url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}}
	switch {
	case u.User != nil:
		return nil, errors.New("the archive's address must not hold credentials: " +
			"set them in the environment, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case u.Scheme == "file" && u.Host == "" && path.IsAbs(u.Path):
		a.bucket, err = openDirectory(u.Path)
	case slices.Contains(bucketSchemes, u.Scheme) && u.Host != "":
		a.bucket, err = openBucket(ctx, *u)
	default:
		return nil, fmt.Errorf("the archive's address is %q: "+
			"write file:///directory, s3://bucket/prefix, gs://bucket/prefix or azblob://container/prefix", address)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the archive %s: %w", &a.root, err)
	}
	return a, nil
}

func openDirectory(dir string) (*blob.Bucket, error) {
	return fileblob.OpenBucket(dir, &fileblob.Options{
		CreateDir: true,
		// A file is renamed into place, which works only within one file system.
		NoTempDir: true,
		Metadata:  fileblob.MetadataDontWrite,
	})
}

// withoutChecksums makes S3's newer checksums opt-in. Many compatible stores refuse them
// in a request, and the SDK logs a warning for each response that lacks them.
func withoutChecksums(query url.Values) string {
	for _, option := range []string{"request_checksum_calculation", "response_checksum_validation"} {
		if !query.Has(option) {
			query.Set(option, "when_required")
		}
	}
	return query.Encode()
}

func openBucket(ctx context.Context, address url.URL) (*blob.Bucket, error) {
	if address.Scheme == "s3" {
		address.RawQuery = withoutChecksums(address.Query())
	}
	bucket, err := blob.OpenBucket(ctx, address.String())
	if err != nil {
		return nil, err
	}
	if prefix := strings.Trim(address.Path, "/"); prefix != "" {
		return blob.PrefixedBucket(bucket, prefix+"/"), nil
	}
	return bucket, nil
}

// Key returns the path of a Trial's log in the archive. The UID keeps a Trial
// that is run again from overwriting the earlier log.
func Key(trial *v1alpha1.Trial) string { return keyWith(trial, ".log") }

// ServerKey returns the path of the logs of a Trial's server.
func ServerKey(trial *v1alpha1.Trial) string { return keyWith(trial, ".server.log") }

// OthersKey returns the path of the logs of a Trial's other containers.
func OthersKey(trial *v1alpha1.Trial) string { return keyWith(trial, ".others.log") }

func keyWith(trial *v1alpha1.Trial, suffix string) string {
	return path.Join(layout, trial.Namespace, trial.Spec.Benchmark, trial.Name+"."+string(trial.UID)+suffix)
}

// Split takes a URL from Put apart into an address for Open and a key for Get.
func Split(logURL string) (address, key string, err error) {
	parts := strings.Split(logURL, "/")
	root := len(parts) - keyDepth
	if root < 1 || parts[root] != layout {
		return "", "", fmt.Errorf("%q is not the URL of a log in layout %s", logURL, layout)
	}
	return strings.Join(parts[:root], "/"), strings.Join(parts[root:], "/"), nil
}

// putTimeout lets the largest log through at 3.5 MiB/s, and ends the wait for a server that never answers.
const putTimeout = 10 * time.Minute

// Put streams a log to the archive, and returns its URL.
func (a *Archive) Put(ctx context.Context, key string, log io.Reader) (string, error) {
	if err := a.write(ctx, key, log); err != nil {
		return "", fmt.Errorf("archiving the log in %s: %w", &a.root, err)
	}
	return a.root.JoinPath(key).String(), nil
}

func (a *Archive) write(ctx context.Context, key string, log io.Reader) error {
	ctx, abort := context.WithTimeout(ctx, putTimeout)
	defer abort()
	options := &blob.WriterOptions{ContentType: "text/plain; charset=utf-8", MaxConcurrency: 1}
	source := &abortingReader{log: log, abort: abort}
	err := a.bucket.Upload(ctx, key, source, options)
	return cmp.Or(source.err, err)
}

// abortingReader ends an upload whose log cannot be read. Some stores would keep the part that was.
type abortingReader struct {
	log   io.Reader
	abort context.CancelFunc
	err   error
}

func (r *abortingReader) Read(p []byte) (int, error) {
	n, err := r.log.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
		r.abort()
	}
	return n, err
}

// Get streams a log from the archive. The caller closes it.
func (a *Archive) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	log, err := a.bucket.NewReader(ctx, key, nil)
	if err != nil {
		return nil, fmt.Errorf("reading the log from %s: %w", &a.root, err)
	}
	return log, nil
}

// Close frees the archive's connections.
func (a *Archive) Close() error { return a.bucket.Close() }
