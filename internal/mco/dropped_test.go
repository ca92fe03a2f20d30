package mco_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

func TestDropped(t *testing.T) {
	g := NewWithT(t)
	dropped := func(c *cluster.Config, from, to string) []mco.Removal {
		return mco.Dropped(c, mco.ParseRelease(from), mco.ParseRelease(to))
	}
	extensions := &cluster.Config{Extensions: []string{"wasm", "usbguard", "wasm", "htop"}}
	g.Expect(dropped(extensions, "4.20", "4.21")).To(BeEmpty())
	g.Expect(dropped(extensions, "4.21", "4.22")).To(ConsistOf(And(HaveField("What", "the extension wasm"), HaveField("Certain", true))))
	g.Expect(dropped(extensions, "4.15-okd", "4.16-okd")).To(ConsistOf(HaveField("What", "the extension htop")))

	runtime := func(name, value string) string {
		return `{"path":"/etc/crio/crio.conf.d/` + name + `","contents":{"source":"data:,crio.runtime.default_runtime%3D'` + value + `'"}}`
	}
	runc := spec3(`"storage":{"files":[` + runtime("01", "runc") + "," + runtime("00", "crun") + `]}`)
	g.Expect(dropped(runc, "4.21", "4.22")).To(BeEmpty())
	g.Expect(dropped(runc, "4.22", "5.0")).To(ConsistOf(HaveField("Certain", false)))
	g.Expect(dropped(spec3(`"storage":{"files":[`+runtime("01", "runc")+","+runtime("99", "crun")+`]}`), "4.22", "5.0")).To(BeEmpty())
}
