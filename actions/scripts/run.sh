#!/usr/bin/env bash
# Turns the action's inputs into the options of `sqlwitness ci`.
set -euo pipefail -o noglob

options=(--out "$(mktemp -d "$RUNNER_TEMP/sqlwitness-evidence-XXXXXX")")
add() { [ -z "$2" ] || options+=("--$1=$2"); }
add_lines() { while read -r line; do add "$1" "$line"; done <<<"$2"; }

add name "${NAME-}"
add post "${POST-}"
add shard "${SHARD-}"
add repository "${REPOSITORY-}"
add_lines dir "${DIR-}"
add_lines report "${REPORT-}"
if [ -n "${SQLITE-}" ] && [ -z "${REPORT-}" ]; then
    read -r -d '' -a versions <<<"${SQLITE//,/ }" || true
    libraries=$(env -u GITHUB_TOKEN bash "$(dirname "$0")/install-sqlite.sh" \
        "$RUNNER_TEMP/sqlwitness-sqlite" "${versions[@]}")
    add_lines sqlite "$libraries"
fi
# xargs reads quotes as a shell does, and expands nothing.
if [ -n "${ARGUMENTS-}" ]; then
    words=$(xargs printf '%s\n' <<<"$ARGUMENTS")
    while read -r word; do options+=("$word"); done <<<"$words"
fi

artifact="sqlwitness-${NAME-}${SHARD:+-shard-$SHARD}${REPORT:+-published}"
echo "artifact=${artifact//[^A-Za-z0-9._-]/-}" >>"$GITHUB_OUTPUT"
exec "$BINARY" ci "${options[@]}"
