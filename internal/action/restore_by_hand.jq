# Turns a MachineConfig into calls of the functions of restore_by_hand.sh. It keeps to jq 1.5, which RHCOS 4.6 has.
# LEFT_ALONE stands for the paths that are never restored. It is printed as one line in single quotes.
def text($p): @sh "put \($p) 420 \"\" \"\" 1 \"\" \(.contents | @base64)";
def who: .id // .name // "";
.spec.config | (.ignition.version < "3") as $old |
(.storage.files[]? | select([.path] - LEFT_ALONE != []) |
  (if .contents.source > "" then .contents.source else "data:," end | split(",")) as $s | ($s[0] | endswith(";base64")) as $b |
  if ($s[0] | startswith("data:")) and (.append // [] | length) == 0 then . else error("cannot decode " + .path) end |
  @sh "put \(.path) \(.mode // 420) \(.user | who) \(.group | who) \($b // "") \(.contents.compression // "")
  \($s[1:] | join(",") | split("%") | join("\\x"))"),
(.systemd.units[]? | "/etc/systemd/system/\(.name)" as $p |
  (.dropins[]? | "\($p).d/\(.name)" as $p | if .contents > "" or $old then .contents += "" | text($p) else @sh "empty \($p)" end),
  (select(.contents > "") | if .mask then @sh "mask \($p)" else
    text($p), (select(.enabled != null and ($old | not)) | @sh "\(if .enabled then "on" else "off" end) \(.name)") end))
