package usage

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/quietbench/quietbench/internal/node/cgroup"
)

func TestReadGroup(t *testing.T) {
	const pressure = "some avg10=1.00 avg60=0.50 avg300=0.10 total=250000\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=90\n"
	// 253:0 is a logical volume on 8:0.
	withLVM := disks{sys: fstest.MapFS{"dev/block/253:0/slaves/sda2": {}}}
	for _, test := range []struct {
		name  string
		isV2  bool
		files map[string]string
		want  counters
	}{
		{
			name: "v2", isV2: true,
			files: map[string]string{
				"g/cpu.stat":     "usage_usec 3000000\nuser_usec 2000000\nsystem_usec 1000000\nnr_periods 40\nnr_throttled 4\nthrottled_usec 9\n",
				"g/cpu.pressure": pressure,
				"g/memory.peak":  "8192\n",
				"g/memory.stat":  "anon 4096\npgfault 70\npgmajfault 2\n",
				"g/io.stat":      "8:0 rbytes=512 wbytes=1024 rios=1 wios=2 dbytes=99 dios=1\n7:0 \n8:16 rbytes=2048 wbytes=0 rios=4 wios=0 dbytes=0 dios=0\n",
			},
			want: counters{
				"cpu_time": 3, "user_time": 2, "system_time": 1, "throttled_periods": 4, "cpu_wait": 0.25,
				"memory_peak": 8192, "page_faults": 70, "disk_read": 2560, "disk_written": 1024,
			},
		},
		{
			name: "v2 without controllers or pressure", isV2: true,
			files: map[string]string{"g/cpu.stat": "usage_usec 1000000\nuser_usec 1000000\nsystem_usec 0\n"},
			want:  counters{"cpu_time": 1, "user_time": 1, "system_time": 0},
		},
		{
			name: "v2 has counted no disk use", isV2: true,
			files: map[string]string{"g/io.stat": ""},
			want:  counters{"disk_read": 0, "disk_written": 0},
		},
		{
			name: "a transfer through two layers counts once", isV2: true,
			files: map[string]string{"g/io.stat": "253:0 rbytes=512 wbytes=4096\n8:0 rbytes=512 wbytes=4096\n"},
			want:  counters{"disk_read": 512, "disk_written": 4096},
		},
		{
			name: "the upper layer passes writes on without their cgroup", isV2: true,
			files: map[string]string{"g/io.stat": "253:0 rbytes=512 wbytes=4096\n8:0 rbytes=512 wbytes=0\n"},
			want:  counters{"disk_read": 512},
		},
		{
			name: "v1",
			files: map[string]string{
				"cpuacct/g/cpuacct.usage":                 "3000000000\n",
				"cpuacct/g/cpuacct.stat":                  "user 200\nsystem 100\n",
				"cpu/g/cpu.stat":                          "nr_periods 40\nnr_throttled 4\nthrottled_time 9\n",
				"unified/g/cpu.pressure":                  pressure,
				"memory/g/memory.max_usage_in_bytes":      "8192\n",
				"memory/g/memory.stat":                    "pgfault 1\ntotal_pgfault 70\n",
				"blkio/g/blkio.throttle.io_service_bytes": "8:0 Read 512\n8:0 Write 1024\n8:0 Total 1536\n253:0 Read 512\nTotal 2048\n",
			},
			want: counters{
				"cpu_time": 3, "user_time": 2, "system_time": 1, "throttled_periods": 4, "cpu_wait": 0.25,
				"memory_peak": 8192, "page_faults": 70, "disk_read": 512,
			},
		},
		{
			name:  "v1 may not count disk use at all",
			files: map[string]string{"blkio/g/blkio.throttle.io_service_bytes": "8:0 Read 0\nTotal 0\n"},
			want:  counters{},
		},
		{name: "a group that has gone", isV2: true, want: counters{}},
	} {
		files := fstest.MapFS{}
		for name, content := range test.files {
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
		got := readGroup(cgroup.Tree{FS: files, IsV2: test.isV2}, withLVM, "g")
		if diff := cmp.Diff(test.want, got, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}
