#!/usr/bin/env bash
# Usage: publish.sh FOLDER
# Only the tag gets actions/release.txt, so a branch never runs a binary older than its source.
set -euo pipefail
cd "$(dirname "$0")/../.."

tag=v$(sed -n 's/^project(sqlwitness VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
(cd "$1" && sha256sum sqlwitness* >SHA256SUMS)
address="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$tag"
sed "s|  | $address/|" "$1/SHA256SUMS" >actions/release.txt

git add actions/release.txt
git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
    commit --quiet --message "Record the checksums of $tag"
gh auth setup-git
git push origin "HEAD:refs/tags/$tag"
gh release create "$tag" --verify-tag --title "sqlwitness $tag" --notes-file CHANGELOG.md "$1"/*
