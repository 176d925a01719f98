#!/bin/sh
# What happens once a process: finding the CUDA driver and NVRTC, or doing without them.
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

export LD_LIBRARY_PATH="$PWD/tests/backends${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export PORTCOMPUTE_CACHE_DIR=cache
unset PORTCOMPUTE_BACKEND PORTCOMPUTE_DEVICE

# assert_unavailable VARIABLE=VALUE TEXT...
assert_unavailable() {
    env "$1" "$PORTCOMPUTE" devices >listing
    shift
    for text in "cuda: no device" "$@"; do
        assert_contains listing "$text"
    done
}

# Succeeds if the run loaded NVRTC.
run_compiles() {
    LD_DEBUG=files "$PORTCOMPUTE" run fill.cu fill --backend cuda --grid 1 --block 32 "$@" \
        out:filled:128 2>loads || fail "$(grep -v '^ *[0-9]*:' loads)"
    grep -q libnvrtc loads
}

write_kernel() {
    echo '#define VALUE 1' >value.h
    printf '%s\n' '#include "value.h"' '#ifndef MORE' '#define MORE 0' '#endif' \
        '__global__ void fill(int *out) { out[threadIdx.x] = VALUE + MORE; }' >fill.cu
}

test_card_and_its_watchdog_are_listed() {
    portcompute devices >listing
    assert_contains listing "cuda 0: Stand-in card"
    assert_contains listing "present, limit unknown (CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)"
}

test_no_device() {
    assert_unavailable STAND_IN_INIT_ERROR=100 "CUDA error 100" CUDA_VISIBLE_DEVICES
    assert_unavailable STAND_IN_DEVICES=0 "has no device"
}

test_old_driver() {
    assert_unavailable STAND_IN_VERSION=10020 "too old" "CUDA 10.2" "update"
}

test_nvrtc_missing() {
    assert_unavailable PORTCOMPUTE_NVRTC=/nowhere/libnvrtc.so /nowhere/libnvrtc.so \
        "install CUDA Toolkit"
}

test_nvrtc_newer_than_the_driver() {
    if STAND_IN_VERSION=11020 "$PORTCOMPUTE" devices | grep -q '^cuda 0'; then
        skip "NVRTC 11 is installed"
    fi
    assert_unavailable STAND_IN_VERSION=11020 "too new for a driver that offers CUDA 11"
}

test_nvrtc_without_the_card() {
    assert_unavailable STAND_IN_ARCH=21 "does not support compute capability 2.1"
}

test_auto_goes_on_to_opencl() {
    write_kernel
    PORTCOMPUTE_NVRTC=/nowhere PORTCOMPUTE_LOG=log \
        "$PORTCOMPUTE" run fill.cu fill --grid 1 --block 32 out:filled:128
    assert_contains log "opened opencl device"
}

test_second_start_loads_no_compiler() {
    write_kernel
    run_compiles || fail "the first start did not compile"
    if run_compiles; then fail "the second start loaded NVRTC"; fi
}

test_any_change_compiles_again() {
    write_kernel
    run_compiles
    run_compiles -D MORE=1 || fail "a define went unnoticed"
    echo '#define VALUE 7' >value.h
    run_compiles || fail "an included file went unnoticed"
    export STAND_IN_ARCH=86
    portcompute devices >listing
    run_compiles || fail "another card went unnoticed"
    export STAND_IN_VERSION=99000
    portcompute devices >listing
    run_compiles || fail "another driver went unnoticed"
}

test_damaged_cache_is_mended() {
    write_kernel
    run_compiles
    for entry in cache/kernels/*; do
        printf damage | dd of="$entry" bs=1 seek=40 conv=notrunc status=none
    done
    run_compiles || fail "a damaged entry was used"
    if run_compiles; then fail "the entry was not replaced"; fi
}

run_tests
