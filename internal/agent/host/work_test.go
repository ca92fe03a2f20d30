package host

import (
	"os"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestProgressIsMoreThanIdling(t *testing.T) {
	before := map[string]work{"7": {time.Minute, 1 << 30}, "8": {}}
	for want, after := range map[string]map[string]work{
		"":                           {"7": {time.Minute + time.Second, 1<<30 + 50<<10}, "8": {}},
		"wrote 300 KiB":              {"7": {time.Minute, 1<<30 + 150<<10}, "8": {written: 150 << 10}},
		"used 5s of processor time":  {"7": before["7"], "8": {processor: 5 * time.Second}},
		"started or ended a process": {"7": before["7"], "9": {}},
	} {
		NewWithT(t).Expect(progressBetween(before, after, 90*time.Second)).To(Equal(want))
	}
}

func TestOnlyTheProcessesOfTheServiceCount(t *testing.T) {
	g, h := NewWithT(t), hostWithFiles(t, map[string]string{
		"proc/7/cgroup": "0::/system.slice/rpm-ostreed.service\n",
		"proc/7/stat":   "7 (a) b 1 2) S 1 7 7 0 -1 4194560 90 0 0 0 100 20 3 4 20 0 5 0 1000\n",
		"proc/7/io":     "rchar: 1\nwchar: 2048\nsyscr: 3\n",
		"proc/8/cgroup": "0::/system.slice/crio.service\n",
		"proc/9/stat":   "one that has just ended",
		"proc/cmdline":  "",
	})
	g.Expect(h.workOfService()).To(Equal(map[string]work{"7": {1270 * time.Millisecond, 2048}}))
}

func TestTheKernelsOwnCountersAreRead(t *testing.T) {
	g, own := NewWithT(t), "/proc/"+strconv.Itoa(os.Getpid())
	files := map[string]string{}
	for _, name := range []string{"stat", "io"} {
		data, err := os.ReadFile(own + "/" + name)
		if err != nil {
			t.Skip("this kernel does not count a process's work:", err)
		}
		files["proc/1/"+name] = string(data)
	}
	_, err := hostWithFiles(t, files).workOf("/proc/1")
	g.Expect(err).NotTo(HaveOccurred())
}
