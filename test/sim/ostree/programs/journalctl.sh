#!/bin/sh
# The journalctl of a simulated host, whose root is the working directory. Only ostree's last shutdown has left entries.
journal=sysroot/ostree/simulated/finalize-journal
case "$*" in
*--list-boots*) printf '%s\n' "-1 00000000000000000000000000000001" " 0 00000000000000000000000000000002" ;;
*-1\ *ostree-finalize-staged*)
	[ ! -s $journal ] || while IFS= read -r line; do printf '%s\n' "$line"; done <$journal
	;;
esac
