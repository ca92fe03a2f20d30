#!/usr/bin/env bash
# Prints the directory that holds a program which the tests or checks need, having installed it under bin/ if need be.
set -euo pipefail
tools="$(cd "$(dirname "$0")/.." && pwd)/bin/tools"
mkdir -p "$tools"

# conda NAME PACKAGE... fails where there is no micromamba, or conda-forge has no build for this machine.
conda() {
  local prefix="$tools/$1"
  shift
  if [[ ! -e "$prefix/.complete" ]]; then
    command -v micromamba >/dev/null || return 1
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix/bin"
}

# gotool PROGRAM PACKAGE@VERSION
gotool() {
  local dir="$tools/$1-${2##*@}"
  [[ -x "$dir/$1" ]] || GOBIN="$dir" go install "$2" >&2
  echo "$dir"
}

# kubernetes VERSION gives kube-apiserver, etcd and kubectl.
kubernetes() {
  conda "kubernetes-$1" "kubernetes-server=$1" "kubernetes-client=$1" etcd=3.4.16 ||
    "$(gotool setup-envtest sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3)/setup-envtest" \
      use "${1%.*}.x" --bin-dir "$tools/envtest" --print path
}

# This unpacks the packages, with package lists of its own, so it needs no root and starts no service.
prometheus_from_debian() {
  local dir="$tools/prometheus-debian"
  local apt=(apt-get -qq -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir/cache" -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -x "$dir/usr/bin/promtool" ]]; then
    command -v apt-get >/dev/null || return 1
    mkdir -p "$dir/lists/partial" "$dir/cache"
    # Some releases have promtool in a package of its own.
    (cd "$dir" && "${apt[@]}" update && "${apt[@]}" download prometheus && { "${apt[@]}" download promtool 2>/dev/null || true; } &&
      for package in *.deb; do dpkg-deb -x "$package" .; done) >&2 || return 1
  fi
  [[ -x "$dir/usr/bin/promtool" ]] && echo "$dir/usr/bin"
}

# Prometheus's go.mod keeps go install from building it, so it is built as the dependency of an empty module.
prometheus_from_source() {
  local module=github.com/prometheus/prometheus dir="$tools/prometheus-source"
  if [[ ! -x "$dir/promtool" ]]; then
    mkdir -p "$dir"
    (cd "$dir" && rm -f go.mod && go mod init tools && go get "$module@v0.313.5" &&
      go build -mod=mod -o . "$module/cmd/prometheus" "$module/cmd/promtool") >&2
  fi
  echo "$dir"
}

case "${1:-}" in
kubernetes) kubernetes 1.34.3 ;;
old-kubernetes) kubernetes 1.23.5 ;;
prometheus)
  if command -v prometheus >/dev/null && command -v promtool >/dev/null; then
    dirname "$(command -v promtool)"
  else
    prometheus_from_debian || prometheus_from_source
  fi
  ;;
golangci-lint) conda golangci-lint-2.12.2 golangci-lint=2.12.2 || gotool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
controller-gen) gotool controller-gen sigs.k8s.io/controller-tools/cmd/controller-gen@v0.21.0 ;;
*)
  echo "usage: $0 kubernetes|old-kubernetes|prometheus|golangci-lint|controller-gen" >&2
  exit 2
  ;;
esac
