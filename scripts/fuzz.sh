#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET]...
#
# Runs each fuzzer for that long, from the inputs in fuzz/inputs. What it finds goes to target/fuzz/findings.
source "$(dirname "$0")/common.sh"
[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || die "usage: fuzz.sh SECONDS [TARGET]..."
choose_rust
cd "$CHECKOUT"

work=$CHECKOUT/target/fuzz
PATH=$PATH:$work/bin
have cargo-fuzz || cargo install --locked --debug --root "$work" cargo-fuzz
targets=("${@:2}")
# Release 0.1.0 has the JSON fuzzer under the name ndjson.
targets=("${targets[@]/#ndjson/json}")
[ $# -gt 1 ] || mapfile -t targets < <(cargo fuzz list --fuzz-dir .fuzz)

failed=()
for target in "${targets[@]}"; do
    mkdir -p "$work/corpus/$target" "$work/findings"
    # A sanitizer needs nightly Rust, and the core has no unsafe code. Overflow checks are on.
    cargo fuzz run --fuzz-dir .fuzz --sanitizer none --codegen-units 16 --target-dir "$work" "$target" \
        "$work/corpus/$target" "fuzz/inputs/$target" -- -max_total_time="$1" -max_len=8192 -timeout=10 \
        -rss_limit_mb=1024 -print_final_stats=1 -artifact_prefix="$work/findings/$target-" || failed+=("$target")
done
[ ${#failed[@]} = 0 ] || die "${failed[*]} failed. Mend the cause, and keep the input in fuzz/inputs."
