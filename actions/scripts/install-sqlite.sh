#!/usr/bin/env bash
# Usage: install-sqlite.sh VERSION...
# Installs each version of SQLite from conda-forge, where --sqlite finds it, and prints its library.
set -euo pipefail
folder=${SQLWITNESS_SQLITE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/sqlwitness/sqlite}

stop() {
    echo "$1" >&2
    exit 1
}

for version in "$@"; do
    [[ $version =~ ^(3(\.[0-9]+){1,2}|latest)$ ]] || stop "$version is no version of SQLite"
    library="$folder/$version/lib/libsqlite3.so.0"
    [ "$(uname -s)" != Darwin ] || library="$folder/$version/lib/libsqlite3.0.dylib"
    if [ ! -e "$library" ]; then
        # GitHub's Linux runners name their conda in $CONDA.
        program=$(command -v micromamba || command -v conda || command -v "${CONDA-}/bin/conda") ||
            stop "neither micromamba nor conda is on the PATH"
        "$program" create --yes --quiet --prefix "$folder/$version" --override-channels \
            --channel conda-forge "sqlite=${version/latest/3}" >&2 ||
            stop "${program##*/} could not get sqlite=$version from conda-forge"
    fi
    echo "$library"
done
