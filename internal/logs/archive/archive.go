// Package archive keeps raw logs in a directory or an S3-compatible bucket.
//
// A log is stored whole or not at all, so a failed Put can simply be repeated.
// Nothing is ever deleted.
package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // registers s3://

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

// Open takes file:///directory or s3://bucket/prefix, and does not contact the
// server. S3 takes gocloud.dev's options (region, endpoint, use_path_style) in
// the query, and credentials from the environment.
func Open(ctx context.Context, address string) (*Archive, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("parsing the archive's address: %w", errors.Unwrap(err))
	}
	a := &Archive{root: url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}}
	switch {
	case u.User != nil:
		return nil, errors.New("the archive's address must not hold credentials: " +
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case u.Scheme == "file" && u.Host == "" && path.IsAbs(u.Path):
		a.bucket, err = openDirectory(u.Path)
	case u.Scheme == "s3" && u.Host != "":
		a.bucket, err = openS3(ctx, *u)
	default:
		return nil, fmt.Errorf("the archive's address is %q: write file:///directory or s3://bucket/prefix", address)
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

func openS3(ctx context.Context, address url.URL) (*blob.Bucket, error) {
	// Otherwise the SDK logs a warning for each object that was sent in parts.
	const checksumOption = "response_checksum_validation"
	if !address.Query().Has(checksumOption) {
		address.RawQuery += "&" + checksumOption + "=when_required"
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
func Key(trial *v1alpha1.Trial) string {
	return path.Join(layout, trial.Namespace, trial.Spec.Benchmark, trial.Name+"."+string(trial.UID)+".log")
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
	w, err := a.bucket.NewWriter(ctx, key, options)
	if err != nil {
		return err
	}
	if _, err := io.Copy(w, log); err != nil {
		// Closing alone would store the part that was read.
		abort()
		_ = w.Close()
		return err
	}
	return w.Close()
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
