# Restores a host from the daemon's copy of its config, with what every RHCOS has. It runs in the host's root.
# Arguments: the program restore_by_hand.jq, the config's name, the name of the only abandoned config or nothing,
# and then any number of pairs of a function below and its argument. What is between two rules is printed only for a stopped update.
# It prints the line "Succeeded." last if all went well, and later commands wait for that.
# It is printed as one line in single quotes, so each statement ends in a semicolon, and there is no single quote and no double dollar.
d=etc/machine-config-daemon;
c=$(jq -r .metadata.name $d/currentconfig);
# ---
[ "$c" != "$3" ] || { echo "The update to $c was written whole, so the daemon undoes it by itself."; echo Succeeded.; exit; };
# ---
[ "$c" = "$2" ] || { echo "Nothing was changed: the disk has $c."; exit 1; };
work=$(jq -r "$1" $d/currentconfig);
shift 3;
install -d -m 700 var/lib/mcremediation;
b=$(mktemp -d var/lib/mcremediation/by-hand-XXXXXX);
trap "rm -f $b/new $b/raw" EXIT;

there() { [ -e ".$1" ] || [ -L ".$1" ]; };
keep() { if there "$1"; then cp -a --parents -- "${1#/}" $b; fi; echo "Changing $1"; };
same() { [ ! -L ".$1" ] && cmp -s "$3" ".$1" && [ "$(stat -c %a ".$1")" = "$2" ]; };

# put PATH MODE USER GROUP ENCODING COMPRESSION DATA. Before 4.10 the daemon leaves a file compressed.
# The rename shows the daemon only the old file or the new one, and sets the SELinux label.
put() {
  m=$(printf %o "$2");
  if [ "$5" ]; then printf %s "$7" | base64 -d; else printf %b "$7"; fi >$b/raw;
  if [ "$6" ]; then gzip -dc; else cat; fi <$b/raw >$b/new;
  if same "$1" $m $b/new || same "$1" $m $b/raw; then return; fi;
  keep "$1";
  install -DT -m $m ${3:+-o "$3"} ${4:+-g "$4"} $b/new ".$1.mcr";
  mv -fTZ ".$1.mcr" ".$1" || { rm ".$1.mcr"; exit 1; };
};
empty() { if there "$1"; then put "$1" 420 "" "" "" "" ""; fi; };
mask() { [ "$(readlink ".$1")" = /dev/null ] || { keep "$1"; ln -sfT /dev/null ".$1"; }; };
on() { [ "$(systemctl is-enabled -- "$1" 2>&1)" != disabled ] || systemctl enable -- "$1"; };
off() { [ "$(systemctl is-enabled -- "$1" 2>&1)" != enabled ] || systemctl disable -- "$1"; };

# ---
since() { t=$1; };
newer() { there "$1" && [ "$(stat -c %Y ".$1")" -ge "$t" ]; };

# The daemon keeps the original of a path, or notes that it keeps none, before it writes there.
back() {
  o=/$d/orig$1.mcdorig; n=/$d/noorig$1.mcdnoorig;
  if there "$1" && { [ -d ".$1" ] || [ ".$n" -nt ".$1" ]; }; then :;
  elif there "$o" && ! there "$n"; then keep "$1"; mv -fTZ ".$o" ".$1";
  else keep "$1"; rm -f ".$1"; fi;
  rm -f ".$o" ".$n";
};
file() { if there "/$d/orig$1.mcdorig" || there "/$d/noorig$1.mcdnoorig"; then back "$1"; fi; };
text() { if newer "$1" && [ ! -L ".$1" ]; then back "$1"; fi; };
unmask() { if newer "$1" && [ "$(readlink ".$1")" = /dev/null ]; then back "$1"; fi; };

# A unit with a link from before the update stays as it is. For any other, the presets decide.
preset() {
  [ -z "$(find etc/systemd/system -lname "*/$1" ! -newermt @$t)" ] || return 0;
  find etc/systemd/system -lname "*/$1" -delete;
  [ "$(systemctl is-enabled -- "$1" 2>&1)" != disabled ] || systemctl preset -- "$1";
};
# ---

eval "$work";
while [ $# -gt 0 ]; do "$1" "$2"; shift 2; done;
echo "Copies of what was changed are in /$b";
echo Succeeded.
