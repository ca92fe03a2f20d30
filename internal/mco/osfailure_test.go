package mco_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
)

const (
	rebasing = "error running rpm-ostree rebase --experimental ostree-unverified-registry:" + image + ": error: "
	rebase   = "failed to update OS to " + image + " : " + rebasing
	pull     = rebase + "Creating importer: Failed to invoke skopeo proxy method OpenImage: remote error: "
	ping     = pull + `pinging container registry quay.example: Get "https://quay.example/v2/": `
	exit     = "\n: exit status 1"
	timedOut = "Failed to update OS to " + image + " after retries: timed out waiting for the condition"
)

// osFailures are in the formats of the daemon, rpm-ostree, ostree and the container tools.
var osFailures = map[string]mco.OSFailure{
	ping + "dial tcp: lookup quay.example on 10.0.0.2:53: no such host" + exit:                               mco.OSNameNotResolved,
	ping + "dial tcp: lookup quay.example on [::1]:53: read udp [::1]:4->[::1]:53: read: connection refused": mco.OSNameNotResolved,
	ping + "proxyconnect tcp: dial tcp: lookup proxy.example: no such host":                                  mco.OSNameNotResolved,
	ping + "dial tcp 10.0.0.9:443: i/o timeout" + exit:                                                       mco.OSNetwork,
	ping + "Proxy Authentication Required" + exit:                                                            mco.OSNetwork,
	ping + "Forbidden" + exit: mco.OSNetwork,
	pull + "reading manifest 1 in quay.example/os: received unexpected HTTP status: 502 Bad Gateway": mco.OSNetwork,
	pull + "toomanyrequests: slow down": mco.OSNetwork,
	ping + "tls: failed to verify certificate: x509: certificate signed by unknown authority" + exit:                    mco.OSCertificate,
	ping + "x509: certificate has expired or is not yet valid: current time is after that":                              mco.OSCertificate,
	ping + "http: server gave HTTP response to HTTPS client":                                                            mco.OSCertificate,
	pull + "reading manifest 1 in quay.example/os: unauthorized: access to the requested resource is not authorized":    mco.OSAuthorization,
	pull + "Requesting bearer token: invalid status code from registry 403 (Forbidden)":                                 mco.OSAuthorization,
	pull + "reading manifest 1 in quay.example/os: manifest unknown" + exit:                                             mco.OSImageMissing,
	pull + "(Mirrors also failed: [mirror.example/os: manifest unknown]): quay.example/os: unauthorized":                mco.OSImageMissing,
	pull + "(Mirrors also failed: [mirror.example/os: connection refused]): quay.example/os: no such host":              mco.OSNetwork,
	pull + "Source image rejected: A signature was required, but no signature exists":                                   mco.OSSignature,
	"failed to remove pending deployment: error running rpm-ostree cleanup -p: error: Transaction in progress: upgrade": mco.OSTransaction,
	"failed to remove rollback: error running rpm-ostree cleanup -r: error: Transaction in progress: (null)":            mco.OSTransaction,
	rebase + "Writing content object: min-free-space-percent '3%' would be exceeded":                                    mco.OSSysrootFull,
	rebase + "Importing: write /var/tmp/x: no space left on device" + exit:                                              mco.OSSysrootFull,
	rebase + "Installing kernel: regfile copy: No space left on device":                                                 mco.OSBootFull,
	"failed to remove rollback: error running rpm-ostree cleanup -r: error: cleanup: unlinkat(x): Permission denied":    mco.OSRollbackCleanup,
	"failed to remove rollback: error running rpm-ostree cleanup -r: error: Timeout was reached":                        mco.OSServiceUnwell,
	"error running systemctl start rpm-ostreed: Job for rpm-ostreed.service failed":                                     mco.OSServiceUnwell,
	rebase + "Bus owner changed, aborting." + exit:                                                                      mco.OSServiceUnwell,
	"extension package verification failed: the following extension packages are missing from the RPM database: [pcs]":  mco.OSNotFinalized,
	rebase + "Packages not found: kernel-devel" + exit:                                                                  mco.OSPackage,
	rebase + "No enabled repositories" + exit:                                                                           mco.OSPackage,
	"error running rpm-ostree override remove kernel --install kernel-rt-core: error: Could not depsolve transaction":   mco.OSPackage,
	`failed to execute rpm-ostree ["update" "--install" "usbguard"] : exit status 1`:                                    mco.OSPackage,
	"error running rpm-ostree update --install usbguard: error: Curl error (6): Couldn't resolve host name":             mco.OSNameNotResolved,
	"error running rpm-ostree kargs --delete=nosmt: error: No karg 'nosmt' found" + exit:                                mco.OSKernelArgument,
	"error running systemd-run --unit machine-config-daemon-update-rpmostree-via-container: exit status 1":              mco.OSUnknown,
	timedOut: mco.OSUnknown,
}

func TestClassifyOS(t *testing.T) {
	for text, want := range osFailures {
		t.Run(text, func(t *testing.T) {
			g, read := NewWithT(t), asRead(text)
			g.Expect(mco.ParseReason(read).Kind).To(BeElementOf(mco.ReasonOSUpdate, mco.ReasonOSUnwell))
			g.Expect(mco.ClassifyOS(read)).To(Equal(want))
			g.Expect(mco.ClassifyOS(mco.Excerpt(read))).To(Equal(want), "the evidence has lost what decides")
			g.Expect(mco.ClassifyOS(mco.Gist(read))).To(Equal(want), "the summary has lost what decides")
		})
	}
}

func TestOSErrorOfTakesOnlyLinesOfThePresentFailure(t *testing.T) {
	line := func(image, cause string) cluster.LogLine {
		return cluster.LogLine{Kind: cluster.LogOSError, Text: "Failed to update OS to " + image + " (will retry): " + cause}
	}
	classOf := func(reason string, log ...cluster.LogLine) mco.OSFailure {
		return mco.OSErrorOf(&cluster.Node{Reason: reason}, mco.ParseReason(reason), log).Class
	}
	g := NewWithT(t)
	g.Expect(classOf(timedOut, line(image, "no such host"), cluster.LogLine{Kind: cluster.LogOSError, Text: timedOut})).To(Equal(mco.OSNameNotResolved))
	g.Expect(classOf(timedOut, line("quay.example/other:1", "no such host"))).To(Equal(mco.OSUnknown))
	g.Expect(classOf("No refs found in repo", line(image, "no such host"))).To(Equal(mco.OSUnknown))
	g.Expect(classOf(pull+"manifest unknown", line(image, "no such host"))).To(Equal(mco.OSImageMissing))
}

func TestBringsPackageIn(t *testing.T) {
	g := NewWithT(t)
	devel, realtime := &cluster.Config{Extensions: []string{"kernel-devel"}}, &cluster.Config{KernelType: mco.KernelRealtime}
	g.Expect(mco.BringsPackageIn(devel, "package kernel-headers-5.14.0-70.el9.x86_64 conflicts")).To(BeTrue())
	g.Expect(mco.BringsPackageIn(devel, "Packages not found: kernel-devel-matched")).To(BeFalse())
	g.Expect(mco.BringsPackageIn(realtime, "Packages not found: kernel-rt-kvm")).To(BeTrue())
	g.Expect(mco.BringsPackageIn(realtime, "Packages not found: kernel-devel")).To(BeFalse())
}
