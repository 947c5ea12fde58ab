#!/usr/bin/env bash
# Writes release archives and their checksums to out/dist. Usage: deploy/dist.sh VERSION OS/ARCH...
set -euo pipefail
version=$1
shift

rm -rf out/dist
mkdir -p out/dist
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir "$stage/completion"
for shell in bash zsh fish; do
	go run ./cmd/quietbench completion "$shell" >"$stage/completion/quietbench.$shell"
done
# kubectl finds a plugin, and its completion, by these names.
ln -s quietbench "$stage/kubectl-quietbench"
printf '#!/bin/sh\nexec kubectl-quietbench __complete "$@"\n' >"$stage/kubectl_complete-quietbench"
chmod +x "$stage/kubectl_complete-quietbench"
cp -R deploy/chart examples docs "$stage"
find . -maxdepth 1 \( -name README.md -o -name LICENSE \) -exec cp {} "$stage" \;

for platform in "$@"; do
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags="-s -w -X main.version=$version" -o "$stage/quietbench" ./cmd/quietbench
	(cd "$stage" && tar -czf - -- *) >"out/dist/quietbench-$version-${platform/\//-}.tar.gz"
done

cd out/dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi | tee SHA256SUMS
