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

// layout is the first of a key's keyDepth parts. It changes if their meaning does.
const (
	layout   = "v1"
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
		return nil, fmt.Errorf("the archive's address: %w", errors.Unwrap(err))
	}
	a := &Archive{root: url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}}
	switch {
	case u.User != nil:
		return nil, errors.New("the archive's address must not hold credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case u.Scheme == "file" && u.Host == "" && path.IsAbs(u.Path):
		// A file is renamed into place, which works only within one file system.
		a.bucket, err = fileblob.OpenBucket(u.Path, &fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	case u.Scheme == "s3" && u.Host != "":
		// Otherwise the SDK logs a warning for each object that was sent in parts.
		if option := "response_checksum_validation"; !u.Query().Has(option) {
			u.RawQuery += "&" + option + "=when_required"
		}
		a.bucket, err = blob.OpenBucket(ctx, u.String())
		if prefix := strings.Trim(u.Path, "/"); err == nil && prefix != "" {
			a.bucket = blob.PrefixedBucket(a.bucket, prefix+"/")
		}
	default:
		return nil, fmt.Errorf("the archive's address is %q: write file:///directory or s3://bucket/prefix", address)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the archive %s: %w", &a.root, err)
	}
	return a, nil
}

// Key is the place of a Trial's log. The UID keeps a Trial that is run again
// from overwriting the earlier log.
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
	ctx, abort := context.WithTimeout(ctx, putTimeout)
	defer abort()
	w, err := a.bucket.NewWriter(ctx, key, &blob.WriterOptions{ContentType: "text/plain; charset=utf-8", MaxConcurrency: 1})
	if err == nil {
		if _, err = io.Copy(w, log); err != nil {
			// Closing alone would store the part that was read.
			abort()
			_ = w.Close()
		} else {
			err = w.Close()
		}
	}
	if err != nil {
		return "", fmt.Errorf("archiving the log in %s: %w", &a.root, err)
	}
	return a.root.JoinPath(key).String(), nil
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
