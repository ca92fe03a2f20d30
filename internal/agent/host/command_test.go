package host

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestACommandGetsItsArgumentsAndNoEnvironment(t *testing.T) {
	t.Setenv("TOKEN", "secret")
	g, h := NewWithT(t), hostWithFiles(t, map[string]string{"usr/bin/tool": "#!/bin/sh\necho \"$1|$TOKEN\"; echo noise >&2"})
	g.Expect(h.run(t.Context(), command{"tool", "$(a); b"})).To(Equal("$(a); b|\n"))
}

func TestACommandThatFailsSaysWhy(t *testing.T) {
	for script, want := range map[string]string{
		"echo 'error: first' >&2; echo second >&2; exit 3": "tool failed (exit status 3) error: first",
		"exec yes": "tool: it printed more than 4 MiB",
	} {
		_, err := hostWithFiles(t, map[string]string{"usr/bin/tool": "#!/bin/sh\n" + script}).run(t.Context(), command{"tool"})
		NewWithT(t).Expect(err).To(MatchError(want))
	}
}

func TestACommandThatHangsIsKilledWithItsChildren(t *testing.T) {
	g, h := NewWithT(t), hostWithFiles(t, map[string]string{"usr/bin/tool": "#!/bin/sh\nsleep 600 & echo $! >new; mv new child; wait"})
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := h.run(ctx, command{"tool"})
		ended <- err
	}()
	child := filepath.Join(h.root.Name(), "child")
	g.Eventually(child, time.Minute, time.Millisecond).Should(BeAnExistingFile())
	stop()
	g.Expect(<-ended).To(MatchError(context.Canceled))

	printed, err := os.ReadFile(child)
	g.Expect(err).NotTo(HaveOccurred())
	id, err := strconv.Atoi(strings.TrimSpace(string(printed)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(func() []byte {
		running, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/cmdline") // empty too if nobody has reaped it
		return running
	}, time.Minute, time.Millisecond).Should(BeEmpty())
}

func TestADeploymentNamesItsImageAsAConfigDoes(t *testing.T) {
	const image = "registry.example:5000/os@sha256:aa"
	g := NewWithT(t)
	for _, transport := range []string{
		"ostree-unverified-registry:", "ostree-unverified-image:docker://", "ostree-unverified-image:registry:", "ostree-image-signed:docker://",
		"ostree-unverified-image:containers-storage:", "ostree-remote-registry:name:", "ostree-remote-image:name:docker://",
	} {
		g.Expect(deployment{Reference: transport + image}.image()).To(Equal(image), transport)
	}
	g.Expect(deployment{CustomOrigin: []string{"pivot://" + image, "Managed"}}.image()).To(Equal(image))
	g.Expect(deployment{CustomOrigin: []string{"other"}}.image()).To(BeEmpty())
}
