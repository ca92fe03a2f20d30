#!/usr/bin/env bash
# Builds an archive of the CLI for each OS/ARCH: dist.sh OUT VERSION PLATFORM...
set -euo pipefail
out=$1 version=$2
shift 2
mkdir -p "$out"
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  stage=$(mktemp -d)
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
    -ldflags "-s -w -X mcremediation.io/operator/internal/version.version=$version" -o "$stage/" ./cmd/kubectl-mcr
  cp LICENSE "$stage/"
  # kubectl and oc look for a program of this name to complete a plugin's arguments.
  [[ $os == windows ]] || ln -s kubectl-mcr "$stage/kubectl_complete-mcr"
  archive="$(cd "$out" && pwd)/kubectl-mcr_${version}_${os}_${arch}.tar.gz"
  (cd "$stage" && tar -czf "$archive" -- *)
  rm -r "$stage"
done
cd "$out"
rm -f checksums.txt
files=(*)
if command -v sha256sum >/dev/null; then sha256sum "${files[@]}"; else shasum -a 256 "${files[@]}"; fi >checksums.txt
