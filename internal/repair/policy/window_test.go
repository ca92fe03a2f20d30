package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"mcremediation.io/operator/api/v1alpha1"
	"mcremediation.io/operator/internal/repair/policy"
)

func TestWindows(t *testing.T) {
	night := v1alpha1.MaintenanceWindow{Days: []v1alpha1.Weekday{"Sat"}, Start: "22:00", End: "04:00", TimeZone: "Europe/Berlin"}
	skipped := v1alpha1.MaintenanceWindow{Days: []v1alpha1.Weekday{"Sunday"}, Start: "02:00", End: "02:30", TimeZone: "Europe/Berlin"}
	for _, c := range []struct {
		window    v1alpha1.MaintenanceWindow
		at, opens string // opens is empty if the window is open
	}{
		{night, "2026-01-10T20:59:00Z", "2026-01-10T21:00:00Z"},
		{night, "2026-01-11T02:59:00Z", ""},
		{night, "2026-01-11T03:00:00Z", "2026-01-17T21:00:00Z"},
		// The clocks go forward on 29 March, and back on 25 October.
		{night, "2026-03-29T01:59:00Z", ""},
		{night, "2026-03-29T02:00:00Z", "2026-04-04T20:00:00Z"},
		{night, "2026-10-25T02:59:00Z", ""},
		{skipped, "2026-03-28T12:00:00Z", "2026-04-05T00:00:00Z"},
		{v1alpha1.MaintenanceWindow{Start: "00:00", End: "24:00"}, "2026-01-10T23:59:30Z", ""},
	} {
		g := NewWithT(t)
		windows, err := policy.ParseWindows([]v1alpha1.MaintenanceWindow{c.window})
		g.Expect(err).NotTo(HaveOccurred())
		at, err := time.Parse(time.RFC3339, c.at)
		g.Expect(windows.Open(at), err).To(Equal(c.opens == ""), c.at)
		if c.opens != "" {
			g.Expect(windows.NextOpening(at).UTC().Format(time.RFC3339)).To(Equal(c.opens))
		}
	}
}

// The oracle reads the wall clock as text, a quarter of an hour at a time.
func TestWindowsAgreeWithTheWallClock(t *testing.T) {
	const step = 15 * time.Minute
	random := rand.New(rand.NewPCG(1, 2))
	clock := func() string {
		return fmt.Sprintf("%02d:%02d", []int{0, 1, 2, 3, 12, 23}[random.IntN(6)], 15*random.IntN(4))
	}
	for range 300 {
		window := v1alpha1.MaintenanceWindow{
			Days: []v1alpha1.Weekday{"Sun", "Sat", "Wed"}[:random.IntN(4)], Start: clock(), End: clock(),
			TimeZone: []string{"UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"}[random.IntN(5)],
		}
		windows, err := policy.ParseWindows([]v1alpha1.MaintenanceWindow{window})
		zone, _ := time.LoadLocation(window.TimeZone)
		if NewWithT(t).Expect(err != nil).To(Equal(window.Start == window.End)); err != nil {
			continue
		}
		open := func(at time.Time) bool {
			local := at.In(zone)
			now, day := local.Format("15:04"), local.Weekday()
			if window.Start > window.End && now < window.End {
				now, day = window.Start, (day+6)%7
			}
			onDay := len(window.Days) == 0 || slices.Contains(window.Days, v1alpha1.Weekday(day.String()[:3]))
			return onDay && now >= window.Start && (now < window.End || window.Start > window.End)
		}
		// These are the weeks in which those zones change their clocks.
		at := time.Date(2026, []time.Month{3, 9, 10}[random.IntN(3)], 1+random.IntN(35), 0, 15*random.IntN(96), 0, 0, time.UTC)
		next := at
		for !open(next) {
			next = next.Add(step)
		}
		if windows.Open(at) != open(at) || !open(at) && !windows.NextOpening(at).Equal(next) {
			t.Errorf("%+v at %s: open %t and next at %s, want next at %s", window, at, windows.Open(at), windows.NextOpening(at).UTC(), next)
		}
	}
}
