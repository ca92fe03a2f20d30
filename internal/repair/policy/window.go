package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"mcremediation.io/operator/api/v1alpha1"
)

const minutesPerDay = 24 * 60

// Windows are the weekly periods in which disruptive repairs may start. None means always.
type Windows []window

// window is judged by the wall clock, so daylight saving makes it an hour shorter or longer
// and never moves it. One that lies wholly in a skipped hour does not open that day.
type window struct {
	days       [7]bool
	start, end int // minutes after midnight
	zone       *time.Location
}

// ParseWindows checks and parses a policy's maintenance windows.
func ParseWindows(given []v1alpha1.MaintenanceWindow) (Windows, error) {
	windows := make(Windows, len(given))
	for i := range given {
		var err error
		if windows[i], err = parseWindow(given[i]); err != nil {
			return nil, fmt.Errorf("maintenanceWindows[%d]: %w", i, err)
		}
	}
	return windows, nil
}

func parseWindow(given v1alpha1.MaintenanceWindow) (window, error) {
	days, daysErr := parseDays(given.Days)
	start, startErr := parseClock(given.Start)
	end, endErr := parseClock(given.End)
	zone, zoneErr := parseZone(given.TimeZone)
	if err := cmp.Or(daysErr, startErr, endErr, zoneErr); err != nil {
		return window{}, err
	}
	if start == minutesPerDay {
		return window{}, errors.New("start cannot be 24:00; use 00:00 of the next day")
	}
	if start == end {
		return window{}, errors.New("start and end must differ; for a whole day use 00:00 and 24:00")
	}
	return window{days: days, start: start, end: end, zone: zone}, nil
}

func parseDays(names []v1alpha1.Weekday) ([7]bool, error) {
	var days [7]bool
	unknown := slices.Clone(names)
	for day := range days {
		full := v1alpha1.Weekday(time.Weekday(day).String())
		matches := func(name v1alpha1.Weekday) bool { return name == full || name == full[:3] }
		days[day] = len(names) == 0 || slices.ContainsFunc(names, matches)
		unknown = slices.DeleteFunc(unknown, matches)
	}
	if len(unknown) > 0 {
		return days, fmt.Errorf("%q is not a day of the week", unknown[0])
	}
	return days, nil
}

func parseClock(text string) (int, error) {
	if text == "24:00" {
		return minutesPerDay, nil
	}
	clock, err := time.Parse("15:04", text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time of day as HH:MM", text)
	}
	return minuteOfDay(clock), nil
}

func parseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, fmt.Errorf("timeZone %q is not an IANA time zone, such as Europe/Berlin", name)
	}
	return zone, nil
}

func minuteOfDay(t time.Time) int { return t.Hour()*60 + t.Minute() }

// Open reports whether a disruptive repair may start at this time.
func (ws Windows) Open(at time.Time) bool {
	return len(ws) == 0 || slices.ContainsFunc(ws, func(w window) bool { return w.open(at) })
}

func (w window) open(at time.Time) bool {
	local := at.In(w.zone)
	minute, today := minuteOfDay(local), local.Weekday()
	if w.start < w.end {
		return w.days[today] && w.start <= minute && minute < w.end
	}
	yesterday := (today + 6) % 7
	return w.days[today] && minute >= w.start || w.days[yesterday] && minute < w.end
}

// NextOpening is the first moment after a closed one at which a window is open.
func (ws Windows) NextOpening(closed time.Time) time.Time {
	var next time.Time
	for _, w := range ws {
		for _, at := range w.possibleOpenings(closed) {
			if at.After(closed) && w.open(at) && (next.IsZero() || at.Before(next)) {
				next = at
			}
		}
	}
	return next
}

// possibleOpenings are the moments at which the wall clock reaches the window's start, or jumps.
// They cover two weeks, since a jump can swallow one week's window.
func (w window) possibleOpenings(from time.Time) []time.Time {
	var moments []time.Time
	for period, limit := from.In(w.zone), from.AddDate(0, 0, 15); !period.IsZero() && period.Before(limit); {
		_, offset := period.Zone()
		fixed := time.FixedZone("", offset)
		year, month, today := from.In(fixed).Date()
		for day := range 16 {
			moments = append(moments, time.Date(year, month, today+day, 0, w.start, 0, 0, fixed))
		}
		moments = append(moments, period)
		_, period = period.ZoneBounds()
	}
	return moments
}
