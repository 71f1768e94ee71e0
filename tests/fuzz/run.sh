#!/usr/bin/env bash
# Runs the fuzzers that `./dev fuzz` built. A timed run keeps its corpus in build-fuzz/corpus/.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=
if [[ ${1-} =~ ^[0-9]+$ ]]; then
    seconds=$1
    shift
fi
targets=("$@")
[ $# -gt 0 ] || read -ra targets <<<"$(cd tests/fuzz/seeds && echo *)"

# So many runs take each target a few seconds.
short_runs() {
    case $1 in
    receipt | report) echo 1000 ;;
    sql | settings) echo 20000 ;;
    *) echo 5000 ;;
    esac
}

for target in "${targets[@]}"; do
    if [ ! -d "tests/fuzz/seeds/$target" ]; then
        echo "No target is named $target. There are: $(cd tests/fuzz/seeds && echo *)" >&2
        exit 2
    fi
    corpus=build-fuzz/corpus/$target
    length=("-max_total_time=$seconds")
    if [ -z "$seconds" ]; then
        corpus=build-fuzz/short/$target
        length=(-seed=1 "-runs=$(short_runs "$target")" -reload=0 -use_cmp=0)
        rm -rf "$corpus"
    fi
    mkdir -p "$corpus"
    log=build-fuzz/$target.log
    TIMEFORMAT='%0U+%0S'
    if ! took=$({ time "build-fuzz/tests/fuzz/${target}_fuzzer" "${length[@]}" -max_len=8192 \
        -timeout=60 -print_final_stats=1 "-artifact_prefix=build-fuzz/$target-" \
        "-dict=tests/fuzz/dictionaries/$target.dict" "$corpus" "tests/fuzz/seeds/$target" \
        >"$log" 2>&1; } 2>&1); then
        grep -av '^#[0-9]' "$log" | tail -n 80 >&2
        echo "The fuzzer $target fell. Its whole log is $log." >&2
        exit 1
    fi
    printf '%-9s %9d runs, %4d s of CPU, %5d edges\n' "$target" \
        "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" "$((took))" \
        "$(sed -n 's/.*DONE *cov: \([0-9]*\).*/\1/p' "$log")"
done
