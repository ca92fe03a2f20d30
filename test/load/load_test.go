package load_test

import (
	"encoding/json"
	"math"
	"testing"

	"mcremediation.io/operator/test/load"
)

func TestObjectsHaveTheStatedSize(t *testing.T) {
	for name, tc := range map[string]struct {
		object any
		want   float64
	}{
		"node":   {load.Standard(2000).Node(1000), 14_000},
		"render": {load.Render("worker", 3), 165_000},
	} {
		encoded, err := json.Marshal(tc.object)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(float64(len(encoded))/tc.want-1) > 0.03 {
			t.Errorf("a %s has %d bytes, want about %.0f", name, len(encoded), tc.want)
		}
	}
}
