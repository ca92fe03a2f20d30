# Makes the true copy of a config, or prints nothing if the booted deployment is as the config says.
# Of the host's arguments and packages, only those count that this config or an earlier one has.
def words: [(. // [])[] | splits(" +") | select(. != "")];
def times($word): map(select(. == $word)) | length;
def os: [.osImageURL, (.kernelArguments | words | unique), (.extensions // [] | unique), (.kernelType // "" | sub("^$"; "default"))];
first($status.deployments[] | select(.booted)) as $d | ($d["requested-packages"] // []) as $has |
([.spec.kernelArguments] + $earlier | map(words)) as $lists |
(.spec + {
osImageURL: ($d["container-image-reference"] // $d["custom-origin"][0] | sub("^(pivot:|ostree-remote-(registry|image:[^:]*):[^:]*:|ostree-[a-z]+-registry:|ostree-[a-z-]+:[^:]*:)(//)?"; "")),
kernelArguments: (reduce ([$kargs] | words)[] as $w ([]; if times($w) < ($lists | map(times($w)) | max) then . + [$w] else . end)),
extensions: ((.spec.extensions // []) + $extensions | unique | map(select(($packages[.] // .) as $p | $has | times($p) > 0))),
kernelType: (if any($has[]; startswith("kernel-rt-")) then "realtime" elif any($has[]; startswith("kernel-64k-")) then "64k-pages" else "default" end)
}) as $booted |
select(($booted | os) != (.spec | os)) | .metadata.name = $name | .spec = $booted
