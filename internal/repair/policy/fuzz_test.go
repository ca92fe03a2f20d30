package policy_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/policy"
)

// A window that is accepted opens within about two weeks, and no later than it is said to.
func FuzzParseWindows(f *testing.F) {
	f.Add("Sat", "22:00", "04:00", "Europe/Berlin", uint32(1_774_700_000))
	f.Add("Sunday", "00:00", "24:00", "", uint32(1_800_000_000))
	f.Add("Sun", "24:00", "00:00", "UTC", uint32(1_800_000_000))
	f.Fuzz(func(t *testing.T, day, start, end, zone string, seconds uint32) {
		windows, err := policy.ParseWindows([]v1alpha1.MaintenanceWindow{{Days: []v1alpha1.Weekday{v1alpha1.Weekday(day)}, Start: start, End: end, TimeZone: zone}})
		now := time.Unix(int64(seconds), 0)
		if err != nil || windows.Open(now) {
			return
		}
		g, next := NewWithT(t), windows.NextOpening(now)
		g.Expect(next).To(And(BeTemporally(">", now), BeTemporally("<", now.AddDate(0, 0, 16))))
		g.Expect(windows.Open(next)).To(BeTrue())
		g.Expect(windows.Open(next.Add(-time.Second))).To(BeFalse())
	})
}
