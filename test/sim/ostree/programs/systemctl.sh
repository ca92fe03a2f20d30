#!/bin/sh
# The systemctl of a simulated host, whose root is the working directory.
state=sysroot/ostree/simulated
case "$*" in
"restart rpm-ostreed" | "restart rpm-ostreed.service")
	printf 'systemctl %s\n' "$*" >>$state/changes && : >$state/transaction
	;;
*)
	printf 'systemctl %s is not simulated\n' "$*" >&2
	exit 1
	;;
esac
