#!/bin/sh
# portcompute pi, on one device, on several, and over MPI ranks.
case4=$(cd "$(dirname "$0")/../examples" && pwd)/case4.m
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

need_mpi() {
    [ -n "${MPI_EXAMPLE-}" ] || skip "this build has no MPI"
    command -v mpirun >/dev/null || skip "mpirun is not installed"
}

need_two_devices() {
    export POCL_DEVICES="pthread basic"
    portcompute devices | grep -q '^opencl 1:' || skip "there is only one OpenCL device"
}

# Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
four_ranks() {
    ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 \
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe -n 4 "$@"
}

blocks_in() {
    sed -n 's/.*"blocks_total": \([0-9]*\).*/\1/p' "$1"
}

test_digits() {
    assert_equal "$(portcompute pi 1)" 141592653
    assert_equal "$(portcompute pi 50 --report report.json)" 058209749
    assert_contains report.json '"digits": "058209749"'
}

test_bad_positions() {
    for position in 0 -5 100000001 99999999999999999999 1.5 pi; do
        assert_fails 2 position pi "$position"
    done
}

test_two_devices() {
    need_two_devices
    assert_equal "$(portcompute pi 50000 --device opencl:0,opencl:1)" 130093691
    assert_equal "$(portcompute pi 19437 --device all)" 999921285
    assert_fails 1 abacus pi 1 --device 0,abacus
    assert_fails 2 "one device" ybus "$case4" --device opencl:0,opencl:1
    portcompute ybus "$case4" --device opencl:1 --report report.json >matrix
    assert_contains report.json '"index": 1'
}

test_checkpoint() {
    status=0
    portcompute pi 100000 --checkpoint saved --timeout 0.1 >digits 2>stderr || status=$?
    [ "$status" = 0 ] || assert_equal "$status" 124
    assert_equal "$(portcompute pi 100000 --checkpoint saved)" 641260024
    [ ! -e saved ] || fail "the checkpoint is still there"
}

test_two_devices_with_a_checkpoint() {
    need_two_devices
    set -- --device opencl:0,opencl:1 --checkpoint saved
    "$PORTCOMPUTE" pi 100000 "$@" --checkpoint-seconds 0.01 >digits &
    until [ -e saved ] || ! kill -0 $!; do sleep 0.01; done
    kill -KILL $! || true
    wait $! && skip "the job ended before it could be stopped"
    assert_fails 1 "other input" pi 100001 "$@"
    assert_equal "$(portcompute pi 100000 "$@")" 641260024
    [ ! -e saved ] || fail "the checkpoint is still there"
}

test_two_devices_leave_the_checkpoint_of_one() {
    need_two_devices
    portcompute pi 762 --checkpoint saved >/dev/full 2>stderr && fail "a full disk went unnoticed"
    assert_fails 1 "a job on one device" pi 762 --checkpoint saved --device opencl:0,opencl:1
    assert_equal "$(portcompute pi 762 --checkpoint saved)" 999999837
}

test_four_ranks() {
    need_mpi
    portcompute pi 50000 --report alone.json >/dev/null
    assert_equal "$(four_ranks "$PORTCOMPUTE" pi 50000 --report rank.json --checkpoint saved)" 130093691
    [ "$(blocks_in rank.json)" -lt "$(blocks_in alone.json)" ] || fail "rank 0 did all the work"
    assert_equal "$(ls)" "$(printf 'alone.json\nrank.json')"
}

test_own_kernel_over_ranks() {
    need_mpi
    four_ranks "$MPI_EXAMPLE" >output
    assert_contains output "takes 524 steps"
}

run_tests
