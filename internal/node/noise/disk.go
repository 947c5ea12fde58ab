package noise

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// bytesPerOperation makes large transfers count, however few requests they take.
const bytesPerOperation = 64 << 10

// diskCounts are a group's reads and writes on all devices.
type diskCounts struct{ requests, bytes int64 }

// diskCounts are 0 for a group that has gone, or that has no I/O controller.
func (c cgroups) diskCounts(group string) diskCounts {
	if c.layout == v1 {
		prefix := path.Join("blkio", group, "blkio.throttle.")
		return diskCounts{
			requests: c.v1Total(prefix + "io_serviced_recursive"),
			bytes:    c.v1Total(prefix + "io_service_bytes_recursive"),
		}
	}
	content, _ := fs.ReadFile(c, path.Join(group, "io.stat"))
	var counts diskCounts
	for field := range strings.FieldsSeq(string(content)) {
		key, value, _ := strings.Cut(field, "=")
		n, _ := strconv.ParseInt(value, 10, 64)
		switch key {
		case "rios", "wios":
			counts.requests += n
		case "rbytes", "wbytes":
			counts.bytes += n
		}
	}
	return counts
}

// countsDisk reports whether a group has the I/O controller.
func (c cgroups) countsDisk(group string) bool {
	if c.layout == v1 {
		return c.Has(path.Join("blkio", group))
	}
	return c.Has(path.Join(group, "io.stat"))
}

// diskOwner returns the nearest group that counts this one's disk use, or "." if none does.
// systemd gives a slice's units the I/O controller only if one of them asks for it.
func (c cgroups) diskOwner(group string) string {
	for group != "." && !c.countsDisk(group) {
		group = path.Dir(group)
	}
	return group
}

// v1Total returns the last word of a blkio file, which is the sum over its devices.
func (c cgroups) v1Total(file string) int64 {
	content, _ := fs.ReadFile(c, file)
	words := strings.Fields(string(content))
	if len(words) == 0 {
		return 0
	}
	total, _ := strconv.ParseInt(words[len(words)-1], 10, 64)
	return total
}

// operationsSince counts the requests since an earlier reading, or their bytes if that gives more.
func (d diskCounts) operationsSince(earlier diskCounts) float64 {
	requests := float64(d.requests - earlier.requests)
	transfers := float64(d.bytes-earlier.bytes) / bytesPerOperation
	return max(0, requests, transfers)
}
