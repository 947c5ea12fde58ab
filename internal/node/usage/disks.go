package usage

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// disks tells the node's disks from the devices that are stacked on them, as by LVM or RAID.
type disks struct{ sys fs.FS }

// total adds up one key of a file that has MAJOR:MINOR before each device's counts. The kernel counts a
// transfer at each layer that it passes, so only the lowest layer is added.
func (d disks) total(file words, key string) (bytes float64, known bool) {
	var device string
	var mostOnStacked float64
	for i, word := range file {
		if strings.Contains(word, ":") {
			device = word
		}
		if i == 0 || file[i-1] != key {
			continue
		}
		count, _ := strconv.ParseFloat(word, 64) // The kernel writes only numbers there.
		if d.isStacked(device) {
			mostOnStacked = max(mostOnStacked, count)
		} else {
			bytes += count
		}
	}
	// Some layers pass a transfer on without its cgroup. The margin is for those that are under way.
	lostOnTheWay := bytes < (1-maxDoubt)*mostOnStacked
	return bytes, file != nil && !lostOnTheWay
}

func (d disks) isStacked(device string) bool {
	below, _ := fs.ReadDir(d.sys, path.Join("dev/block", device, "slaves")) // A device that has gone counts as a disk.
	return len(below) > 0
}
