package main

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/hack/packaging"
)

// An overlay that is applied from config/ has the placeholder image, so it is of use only through dist/.
func TestEachOverlayIsReleasedWithTheImage(t *testing.T) {
	g, release := NewWithT(t), packaging.Release{Root: "../..", Image: "mirror.example/operator:v9"}
	files, err := installFiles(release)
	g.Expect(err).NotTo(HaveOccurred())
	overlays, err := os.ReadDir("../../config/overlays")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(overlays).NotTo(BeEmpty())
	for _, overlay := range overlays {
		name := "dist/install-" + overlay.Name() + ".yaml"
		g.Expect(string(files[name])).To(And(ContainSubstring(release.Image), Not(ContainSubstring("registry.example"))), name)
	}
}
