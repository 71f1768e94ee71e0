#!/usr/bin/env bash
# Builds the action's own source to $BINARY, unless the cache gave one that runs.
set -euo pipefail

if "$BINARY" --version 2>/dev/null; then exit; fi
cd "$(dirname "$0")/../.."
./dev build
cp build/sqlwitness "$BINARY"
