#!/usr/bin/env bash
# Usage: install-sqlite.sh VERSION...
# Installs each version of SQLite from conda-forge, where --sqlite finds it, and prints its library.
set -euo pipefail
folder=${SQLWITNESS_SQLITE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/sqlwitness/sqlite}

stop() {
    echo "$1" >&2
    exit 1
}

install() {
    local program package=libsqlite prefix="$folder/$1"
    # GitHub's Linux runners name their conda in $CONDA.
    program=$(command -v micromamba || command -v conda || command -v "${CONDA-}/bin/conda") ||
        stop "neither micromamba nor conda is on the PATH"
    # The library got a package of its own with 3.40.
    [[ ! $1 =~ ^3\.[0-3]?[0-9](\.|$) ]] || package=sqlite
    # Some builds add ICU, whose lower() and LIKE would pass for a difference between versions.
    mkdir -p "$prefix/conda-meta"
    touch "$prefix/conda-meta/history"
    echo 'icu <0a0' >"$prefix/conda-meta/pinned"
    "$program" install --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "$package=${1/latest/3}"
}

for version in "$@"; do
    [[ $version =~ ^(3(\.[0-9]+){1,2}|latest)$ ]] || stop "$version is no version of SQLite"
    library="$folder/$version/lib/libsqlite3.so.0"
    [ "$(uname -s)" != Darwin ] || library="$folder/$version/lib/libsqlite3.0.dylib"
    [ -e "$library" ] || install "$version" >&2 || stop "conda-forge did not give SQLite $version"
    echo "$library"
done
