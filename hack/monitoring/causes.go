package monitoring

import (
	"fmt"
	"strings"

	"mcremediation.io/operator/internal/fault"
	"mcremediation.io/operator/internal/pick"
)

// raising matches the causes that raise an alert.
func raising(alert fault.Alert) string {
	return matcher("=", "=~", causesWhere(func(c fault.Cause) bool { return c.Alert == alert }))
}

// notRaising matches every other cause, also one that a newer operator has added.
func notRaising(alert fault.Alert) string {
	return matcher("!=", "!~", causesWhere(func(c fault.Cause) bool { return c.Alert == alert }))
}

// raisingByDefault matches the causes that raise an alert, and any that a newer operator has added.
func raisingByDefault(alert fault.Alert) string {
	return matcher("!=", "!~", causesWhere(func(c fault.Cause) bool { return c.Alert != alert }))
}

// causesWhere joins the names of the causes that pass the test, as the alternatives of a regular expression.
func causesWhere(test func(fault.Cause) bool) string {
	return strings.Join(pick.Names(pick.Where(fault.Causes(), test), fault.Cause.String), "|")
}

func matcher(forOne, forSeveral, causes string) string {
	if strings.Contains(causes, "|") {
		return fmt.Sprintf("cause%s%q", forSeveral, causes)
	}
	return fmt.Sprintf("cause%s%q", forOne, causes)
}
