#!/bin/sh
# The rpm-ostree of a simulated host, whose root is the working directory.
state=sysroot/ostree/simulated
if [ ! -s "$state/booted" ]; then
	echo "error: This system was not booted via libostree." >&2
	exit 1
fi
title='' progress=''
[ ! -s "$state/transaction" ] || { read -r title && read -r progress; } <"$state/transaction"

# load reads a deployment, and fails if there is none.
load() {
	[ -s "$state/$1" ] && { read -r json && read -r origin && read -r arguments; } <"$state/$1"
}

status_as_json() {
	deployments='' transaction=null
	for slot in staged booted rollback; do
		! load $slot || deployments="$deployments,$json"
	done
	[ -z "$title" ] || transaction='["Upgrade",":1.7","/org/projectatomic/rpmostree1/rhcos"]'
	printf '{"deployments":[%s],"transaction":%s,"cached-update":null,"update-driver":null}\n' "${deployments#,}" "$transaction"
}

status_as_text() {
	if [ -n "$title" ]; then
		printf 'State: busy\nTransaction: %s\n  Initiator: client(id:cli dbus:1.7 unit:session-1.scope uid:0)\n' "$title"
	else
		echo "State: idle"
	fi
	echo "Deployments:"
	! load staged || printf '  %s\n\n' "$origin"
	load booted && printf '* %s\n' "$origin"
	! load rollback || printf '\n  %s\n' "$origin"
}

cancel() {
	if [ -z "$title" ]; then
		echo "No active transaction."
		return
	fi
	printf 'Cancelling transaction: %s\n' "$title"
	[ "$progress" = hung ] || { : >"$state/transaction" && echo "Cancelled."; }
}

drop() {
	if [ -n "$title" ]; then
		printf "error: Transaction in progress: %s\n You can cancel the current transaction with \`rpm-ostree cancel\`\n" "$title" >&2
		exit 1
	fi
	: >"$state/$1"
}

case "$*" in
status* | kargs) ;;
*) printf 'rpm-ostree %s\n' "$*" >>"$state/changes" ;;
esac
case "$*" in
"status --json") status_as_json ;;
status) status_as_text ;;
kargs) { load staged || load booted; } && printf '%s\n' "$arguments" ;;
cancel) cancel ;;
"cleanup -p") drop staged ;;
"cleanup -r") drop rollback ;;
*)
	printf 'error: rpm-ostree %s is not simulated\n' "$*" >&2
	exit 1
	;;
esac
