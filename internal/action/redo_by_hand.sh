# Shows the daemon a true copy of its config, with what every RHCOS has. It runs in the host's root.
# Arguments: the program redo_by_hand.jq, the config's name, the true copy's name, the forcefile or nothing,
# a package of each extension and the earlier extensions in JSON, and the earlier lists of kernel arguments in base64.
# It is printed as one line in single quotes, so each statement ends in a semicolon, and there is no single quote and no double dollar.
f=etc/machine-config-daemon/currentconfig;
c=$(jq -r .metadata.name $f);
[ "$c" = "$2" ] || { echo "Nothing was changed: the disk has $c."; exit 1; };
older=$(rpm-ostree status --json | jq ".deployments | .[:map(.booted) | index(true)] | any(.staged | not)");
[ "$older" = false ] || { echo "Nothing was changed: the host has booted an older entry of its boot menu. If what made somebody choose that is mended, run rpm-ostree cleanup -p first."; exit 1; };
rpm-ostree cleanup -p;
status=$(rpm-ostree status --json);
kargs=$(rpm-ostree kargs);
earlier=$(printf %s "$7" | base64 -d | jq -s .);
install -d -m 700 var/lib/mcremediation;
b=$(mktemp -d var/lib/mcremediation/by-hand-XXXXXX);
jq -c --arg name "$3" --argjson packages "$5" --argjson extensions "$6" --argjson earlier "$earlier" --argjson status "$status" --arg kargs "$kargs" "$1" $f >$b/new;
[ -s $b/new ] || { rm -r $b; echo "The booted deployment has all that $c asks for, so no reboot is needed."; echo Succeeded.; exit; };
cp -a --parents $f $b;
cp $b/new $f.mcr;
rm $b/new;
mv $f.mcr $f;
[ -z "$4" ] || { sleep 1; touch ".$4"; };
echo "Succeeded. The original is in /$b.";
