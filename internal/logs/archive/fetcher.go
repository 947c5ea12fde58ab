package archive

import (
	"cmp"
	"context"
	"io"
)

// Fetcher reads logs by the URLs that Trials record. It is not safe for concurrent use.
type Fetcher struct {
	address string
	opened  map[string]*Archive
}

// NewFetcher reaches the archive at the address or, if that is empty, at the one in each URL.
func NewFetcher(address string) *Fetcher {
	return &Fetcher{address: address, opened: map[string]*Archive{}}
}

// Fetch streams a log. The caller closes it.
func (f *Fetcher) Fetch(ctx context.Context, logURL string) (io.ReadCloser, error) {
	recorded, key, err := Split(logURL)
	if err != nil {
		return nil, err
	}
	address := cmp.Or(f.address, recorded)
	if f.opened[address] == nil {
		archive, err := Open(ctx, address)
		if err != nil {
			return nil, err
		}
		f.opened[address] = archive
	}
	return f.opened[address].Get(ctx, key)
}

// Close frees the archives' connections.
func (f *Fetcher) Close() {
	for _, archive := range f.opened {
		archive.Close()
	}
}
