package diagnosis

import "mcremediation.io/operator/internal/mco"

// osCure is what to say of one class of OS failure. In advice, IMAGE stands for the image that the error names.
type osCure struct{ because, advice string }

const (
	testPull = " To test it, run `skopeo inspect --authfile /var/lib/kubelet/config.json docker://IMAGE` on the node."
	// The daemon writes a config's files before it pulls, so a mended one takes effect in the same update.
	thenRetarget = " If that renders a new config, the cordoned node needs its desiredConfig set to it."
	keepsTrying  = "The daemon keeps trying, and needs no forcefile."
)

var osCures = map[mco.OSFailure]osCure{
	mco.OSNameNotResolved: {"a name does not resolve",
		"Check the node's DNS servers, the CoreDNS pod on it if it has one, and the name of the registry or proxy." + testPull},
	mco.OSNetwork: {"a registry, proxy or repository does not serve it",
		"This often passes. If it does not, check the server that the error names, and the route, firewall and proxy settings between it and the node." + testPull},
	mco.OSCertificate: {"it does not accept a server's certificate",
		"If the certificate has expired or is for another name, replace it on the server, and check the node's clock. If its authority is unknown, " +
			"add that to the trusted CA bundle of proxy/cluster, or to additionalTrustedCA of image.config/cluster." +
			thenRetarget + testPull},
	mco.OSAuthorization: {"the registry refuses its credentials",
		"Correct the registry's entry in the Secret openshift-config/pull-secret. Some registries answer in the same way for a repository that does not exist." +
			thenRetarget + testPull},
	mco.OSImageMissing: {"the registry does not have the image",
		"Push or mirror the image, or correct its name or the ImageDigestMirrorSet or ImageContentSourcePolicy that redirects it." +
			thenRetarget + testPull},
	mco.OSSignature: {"the signature policy rejects the image",
		"Mirror the image's signatures, or correct the ClusterImagePolicy, the registrySources of image.config/cluster or the config that writes " +
			"/etc/containers/policy.json. An edit on the node itself would be drift." + thenRetarget},
	mco.OSTransaction: {"another rpm-ostree transaction is in progress",
		"Run rpm-ostree status on the node to see what it is. If it makes no progress, run rpm-ostree cancel, and failing that systemctl restart rpm-ostreed."},
	mco.OSSysrootFull: {"its disk is full",
		"Free space in /sysroot, which also holds /var and /etc: see df -h /sysroot /boot, and run rpm-ostree cleanup -bm. " +
			"crictl rmi --prune frees more, but only run it if the images can be pulled again."},
	mco.OSBootFull: {"/boot is full",
		"See df -h /boot and rpm-ostree status on the node. Remove what was put in /boot by hand, unpin old deployments with ostree admin pin --unpin, " +
			"and run rpm-ostree cleanup -r, which drops the rollback deployment and its kernel."},
	mco.OSRollbackCleanup: {"the rollback deployment cannot be removed",
		"Run rpm-ostree cleanup -r on the node to see why, and then systemctl restart rpm-ostreed. The daemon does nothing else until that command succeeds."},
	mco.OSServiceUnwell: {"rpm-ostree does not work on it",
		"Read journalctl -b -u rpm-ostreed on the node, look for disk errors in dmesg, and run systemctl restart rpm-ostreed."},
	mco.OSNotFinalized: {"the staged update was lost during the reboot",
		"Read journalctl -b -1 -u ostree-finalize-staged on the node, and mend what it reports."},
	mco.OSPackage: {"a package cannot be installed",
		"If a config's extension or kernel type brings the package, remove that, and set the cordoned node's desiredConfig to the new target. " +
			"If rpm-ostree status shows that it was layered by hand, run rpm-ostree uninstall with its name. Do not run rpm-ostree reset, which also drops what the MCO installed."},
	mco.OSKernelArgument: {"rpm-ostree refuses a change of kernel arguments",
		"If it cannot find an argument to delete, that was removed by hand: put it back with rpm-ostree kargs --append-if-missing, and reboot the drained node. " +
			"Otherwise correct the config's kernelArguments, and set the cordoned node's desiredConfig to the new target."},
	mco.OSUnknown: {"", "Look at rpm-ostree status and journalctl -b -u rpm-ostreed on the node."},
}
