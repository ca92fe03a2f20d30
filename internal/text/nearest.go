package text

import (
	"slices"
	"strings"
)

// Nearest returns the few candidates that a name may have been meant as: those that the fewest slips turn it into.
// Giving only a part of a name, such as a short host name, is one slip. nameOf gives the part of a candidate to compare.
func Nearest(name string, candidates []string, nameOf func(string) string) []string {
	const most, lettersForASlip, shortestPart = 3, 3, 3
	name = strings.ToLower(name)
	allowed := max(len(name)/lettersForASlip, 1)
	var nearest []string
	for _, candidate := range candidates {
		other := strings.ToLower(nameOf(candidate))
		slips := max(len(other)-len(name), len(name)-len(other))
		switch {
		case other == name:
		case len(name) >= shortestPart && strings.Contains(other, name):
			slips = 1
		case slips <= allowed:
			slips = Distance(name, other)
		}
		if slips < allowed {
			allowed, nearest = slips, nil
		}
		if slips == allowed && len(nearest) < most && !slices.Contains(nearest, candidate) {
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// Distance counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func Distance(a, b string) int {
	twoBack, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoBack, previous, row = previous, row, twoBack
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(previous[j], previous[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
