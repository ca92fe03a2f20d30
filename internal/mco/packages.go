package mco

import "slices"

var shippedExtensions = []string{"usbguard", "kernel-devel", "sandboxed-containers", "kerberos", "wasm", "ipsec", "sysstat", "two-node-ha"}

// ExtensionPackages returns the packages that an extension may install. On OKD any package is an extension.
// known is false for one that no release has shipped, whose packages may have other names.
func ExtensionPackages(extension string) (packages []string, known bool) {
	return append([]string{extension}, packagesOf[extension]...), slices.Contains(shippedExtensions, extension)
}
