package diagnosis

import (
	"fmt"
	"slices"

	"mcremediation.io/operator/internal/cluster"
	"mcremediation.io/operator/internal/mco"
	"mcremediation.io/operator/internal/text"
)

// whyUnread completes "The daemon's log was not read".
var whyUnread = map[cluster.Gap]string{
	cluster.GapForbidden:    ", for lack of the right to read it. The operator gets that from its optional Role for logs (`oc mcr explain install`)",
	cluster.GapNotCollected: ", since the dump does not have it",
	cluster.GapTooMany:      ", since too many nodes are in trouble",
}

// whereIsTheLog is the advice when a cause should be in the daemon's log, and no line of it is known.
func whereIsTheLog(in input) string {
	state := "No line that was read of the daemon's log has it"
	if gap, unread := in.pool.Unread[cluster.PartLogs]; unread && len(in.pool.Logs.Daemon[in.node.Name]) == 0 {
		state = "The daemon's log was not read" + whyUnread[gap]
	}
	pod := fmt.Sprintf("oc get pods -n %s -l k8s-app=machine-config-daemon --field-selector %s -o name", mco.Namespace, text.ShellQuote("spec.nodeName="+in.node.Name))
	return fmt.Sprintf("%s. The log can hold secrets, so take care in sharing it. To see its errors, run "+
		"`oc logs -n %s -c machine-config-daemon $(%s) | grep -A2 -E 'will retry|Marking|Rolling back'`.", state, mco.Namespace, pod)
}

// firstError returns the error that the node's update first stopped on, if the daemon has since reported another.
func firstError(in input) (cluster.LogLine, bool) {
	log := in.pool.Logs.Daemon[in.node.Name]
	i := slices.IndexFunc(log, func(line cluster.LogLine) bool { return line.Kind == cluster.LogSyncError })
	if i < 0 || mco.SaysNoCause(log[i].Text) || mco.Excerpt(log[i].Text) == mco.Excerpt(in.node.Reason) {
		return cluster.LogLine{}, false
	}
	return log[i], true
}

// withFirstError completes the finding for a half-written update, whose reason is only a consequence.
func withFirstError(f *Finding, in input) *Finding {
	line, logged := firstError(in)
	if !logged || mco.ParseReason(line.Text).Kind.Validation() {
		return f.advise("The first error is in the daemon's log. %s", whereIsTheLog(in))
	}
	f.Summary = text.Sentences(f.Summary, "That was:", mco.Gist(line.Text))
	return f.citeLog(line)
}

// unknownError says what it can of a reason of no known family.
func unknownError(in input) *Finding {
	failure := osErrorOf(in)
	if failure.Line != nil && mco.SaysNoCause(in.node.Reason) {
		return osUpdateFailed(in)
	}
	f := byReason(mco.Reason{}, in.node.Reason)
	if failure.Line == nil && failure.Class.DiskFull() {
		return f.advise("Make room on the node, since %s. %s %s", osCures[failure.Class].because, osCures[failure.Class].advice, keepsTrying)
	}
	if line, logged := firstError(in); logged {
		return f.citeLog(line).advise("Before that, the daemon logged: %s.", mco.Gist(line.Text)).advise(daemonLogAdvice)
	}
	if mco.SaysNoCause(in.node.Reason) {
		return f.advise("Its reason gives no cause. %s", whereIsTheLog(in))
	}
	return f.advise(daemonLogAdvice)
}
