#!/usr/bin/env bash
# Usage: install-sqlite.sh FOLDER VERSION...
# Installs each version from conda-forge as FOLDER/VERSION, and prints the path of its library.
# Anything that is no version number is printed as it is.
set -euo pipefail
folder=$1
shift

installer() {
    command -v micromamba || command -v conda || {
        [ -x "${CONDA-}/bin/conda" ] && echo "$CONDA/bin/conda"
    } || {
        echo "Installing SQLite needs micromamba or conda on the PATH." >&2
        return 1
    }
}

for version in "$@"; do
    if [[ ! $version =~ ^(3(\.[0-9]+){1,2}|latest)$ ]]; then
        echo "$version"
        continue
    fi
    library="$folder/$version/lib/libsqlite3.so.0"
    [ "$(uname -s)" != Darwin ] || library="$folder/$version/lib/libsqlite3.0.dylib"
    if [ ! -e "$library" ]; then
        program=$(installer)
        "$program" create --yes --quiet --prefix "$folder/$version" --override-channels \
            --channel conda-forge "sqlite=${version/latest/3}" >&2
    fi
    echo "$library"
done
