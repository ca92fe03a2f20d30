package mco

import "mcremediation.io/operator/internal/pick"

// laterPackages have joined an extension after its first release.
var laterPackages = []string{"openvswitch3.5-ipsec"}

// RequiredPackages returns the packages that an extension installs on every release. On OKD any package is an extension.
// known is false for one that no release has shipped, whose packages may have other names.
func RequiredPackages(extension string) (packages []string, known bool) {
	if packages = pick.Without(packagesOf[extension], laterPackages); len(packages) == 0 {
		packages = []string{extension}
	}
	return packages, everShipped(extension)
}
