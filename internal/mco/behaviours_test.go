package mco_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/internal/mco"
)

func TestUnknownReleaseNeitherHasNorLacksABehaviour(t *testing.T) {
	type known struct{ has, lacks bool }
	for version, want := range map[string]known{"4.13.9": {lacks: true}, "4.14.0": {has: true}, "5.0.0": {has: true}, "": {}} {
		r := mco.ParseRelease(version)
		NewWithT(t).Expect(known{r.Has(mco.ForceRebases), r.Lacks(mco.ForceRebases)}).To(Equal(want), version)
	}
}
