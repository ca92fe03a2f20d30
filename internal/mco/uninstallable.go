package mco

// missingPackage has those signs of OSPackage that are about what a repository offers. The others can come
// from what was layered on one host, or say only which command failed.
var missingPackage = anyOf(`packages? not found`, `nothing provides`, `no kernel-rt package`)

// layeredByHand is how the solver names a package from a local file, and a clash with what is installed.
var layeredByHand = anyOf(`@commandline`, `conflicts with`)

// Uninstallable reports whether the error says that an image or a package is not to be had, and has no sign
// of anything else. With several mirrors or repositories, the one that is down may be the one that has it.
func (e OSError) Uninstallable() bool {
	if e.Class != OSImageMissing && (e.Class != OSPackage || !missingPackage.MatchString(e.Text) || layeredByHand.MatchString(e.Text)) {
		return false
	}
	text := e.Text
	if mirrors := mirrorErrors.FindString(text); ClassifyOS(mirrors) != OSUnknown {
		text = mirrors
	}
	for _, row := range osSigns {
		if row.class != e.Class && row.sign.MatchString(text) {
			return false
		}
	}
	return true
}
