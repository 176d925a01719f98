#!/bin/sh
# What the subcommands share, and devices, run, emit and ybus.
examples=$(cd "$(dirname "$0")/../examples" && pwd)
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

# numbers FORMAT [FILE]: raw bytes as one line of numbers.
numbers() {
    od -An -v -t "$@" | xargs
}

write_kernels() {
    cat >kernels.cu <<'END'
struct Pair { int first, second; };
__constant__ unsigned char weights[4];
__device__ int total;

__global__ void add(unsigned char *x, const unsigned char *y, int *count) {
    x[threadIdx.x] += y[threadIdx.x];
    if (count) atomicAdd(count, 1);
}

__global__ void echo(long long *whole, double *real, signed char a, unsigned short b, long long c,
                     bool d, float e, double f, Pair pair) {
    whole[0] = a; whole[1] = b; whole[2] = c; whole[3] = d; whole[4] = pair.second;
    real[0] = e; real[1] = f;
    total = weights[0] + weights[3];
}

__global__ void spin(volatile int *x) {
    x[1] = 1;
    while (x[0] == 0) x[2]++;
}
END
}

test_help_and_version() {
    portcompute --version | grep -qx 'portcompute [0-9.]*'
    commands=$(portcompute --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    for command in $commands; do
        portcompute "$command" --help >help
        portcompute help "$command" | cmp - help
        assert_contains help "Usage: portcompute $command"
        assert_contains help "  portcompute $command"
        sed -n 's/^  \(-., \|    \)--\([a-z-]*\) .*/\2/p' help >>options
    done
    sed 's/\\-/-/g' "$examples/../cli/portcompute.1" >manual
    sort -u options | while read -r option; do
        assert_contains manual "--$option"
    done
}

test_usage_errors() {
    assert_fails 2 Usage:
    assert_fails 2 "'frobnicate' is not a command" frobnicate
    assert_fails 2 "options come after the command" --backend opencl pi 1
    assert_fails 2 "--language must be" emit kernels.cu add --to cuda -x hip
    assert_fails 2 "no option --colour" devices --colour
    assert_fails 2 "unexpected argument 'all'" devices all
    assert_fails 2 "too few arguments" run kernels.cu
    assert_fails 2 "--grid needs a value" run kernels.cu add --grid
    assert_fails 2 "needs --block" run kernels.cu add --grid 1
    assert_fails 2 "--grid must be from 1" run kernels.cu add --grid 4,0 --block 1
    assert_fails 2 "--grid takes X" run kernels.cu add --grid 1,1,1,1 --block 1
    assert_fails 2 "--timeout must be a number" ybus case.m --timeout soon
    assert_fails 2 "--slice-ms must be" ybus case.m --slice-ms -1
    assert_fails 2 "--gpu-share must be at most 1" ybus case.m --gpu-share 50
    assert_fails 2 "needs --to" emit kernels.cu add
    assert_fails 1 vulkan ybus "$examples/case4.m" --backend vulkan
}

test_devices() {
    portcompute devices >list
    assert_contains list watchdog
    portcompute devices --json >list
    assert_contains list '"name": "opencl"'
    assert_contains list '"watchdog": {'
}

test_emit_needs_no_device() {
    write_kernels
    for backend in cuda opencl; do
        OCL_ICD_VENDORS=$PWD CUDA_VISIBLE_DEVICES='' \
            portcompute emit kernels.cu add --to $backend -o $backend
    done
    assert_contains cuda __global__
    assert_contains opencl 'kernel '
    printf '__global__ void k(int *x) {\n    x[0] = missing;\n}\n' >bad.cu
    assert_fails 1 bad.cu:2 emit bad.cu k --to opencl
    assert_fails 2 "the kernel's source" emit kernels.cu add --to cuda -o ./kernels.cu
}

test_run_with_files_and_pipes() {
    write_kernels
    printf '\1\2\3' >x
    printf '\12\24\36' >y
    chmod 640 x
    ln -s x link
    portcompute run kernels.cu add --grid 1 --block 3 inout:link in:y out:a:count:4 --report report
    assert_equal "$(numbers u1 x) $(numbers u1 y) $(numbers d4 a:count)" "11 22 33 10 20 30 3"
    assert_equal "$(stat -c '%a %F' x) $(stat -c %F link)" "640 regular file symbolic link"
    assert_contains report '"status": "ok"'
    assert_contains report '"backend": '
    assert_contains report '"loops_pause": true'
    assert_equal "$(portcompute run kernels.cu add --grid 1 --block 3 inout:- in:y null <x |
        numbers u1)" "21 42 63"
}

test_run_reads_numbers_structs_and_variables() {
    write_kernels
    printf '\0\0\0\0\7\0\0\0' >pair
    printf '\1\0\0\2' >weights
    portcompute run kernels.cu echo --grid 1 --block 1 out:whole:40 out:real:16 \
        -128 0xffff -9223372036854775808 true -.5 -1e300 in:pair \
        --set weights=weights --get total=total
    assert_equal "$(numbers d8 whole)" "-128 65535 -9223372036854775808 1 7"
    assert_equal "$(numbers f8 real) $(numbers d4 total)" "-0.5 -1e+300 3"
}

test_run_gives_buffers_to_a_struct_of_pointers() {
    echo 'struct Span { int *data; int size; }; __global__ void k(Span s) { *s.data = s.size; }' >k.cu
    printf '12345678\7\0\0\0\0\0\0\0' >span
    assert_equal "$(portcompute run k.cu k --grid 1 --block 1 --split-structs in:span out:-:4 |
        numbers d4)" 7
}

test_run_refuses_bad_arguments() {
    write_kernels
    printf 1234 >four
    set -- run kernels.cu echo --grid 1 --block 1 out:whole:40 out:real:16
    assert_fails 2 "takes 9 arguments, not 3" "$@" 1
    assert_fails 2 "must be from -128 to 127, not 128" "$@" 128 0 0 0 0 0 in:four
    assert_fails 2 "must be from 0 to 65535, not -1" "$@" 0 -1 0 0 0 0 in:four
    assert_fails 2 "argument 5 (c" "$@" 0 0 9223372036854775808 0 0 0 in:four
    assert_fails 2 "whole number, not '1.5'" "$@" 1.5 0 0 0 0 0 in:four
    assert_fails 2 "too large: 1e39" "$@" 0 0 0 0 1e39 0 in:four
    assert_fails 1 "takes 8 bytes, but four has 4" "$@" 0 0 0 0 0 0 in:four
    assert_fails 2 "a file of 8 bytes, not '0'" "$@" 0 0 0 0 0 0 0
    assert_fails 2 "too large: 1e999" "$@" -- 0 0 0 0 0 1e999 in:four
    set -- run kernels.cu add --grid 1 --block 1
    assert_fails 2 "only once" "$@" in:- in:- null <four
    assert_fails 1 "/dev/null is empty" "$@" in:/dev/null in:four null
    assert_fails 2 "takes NAME=PATH" "$@" in:four in:four null --get total
    assert_fails 2 "must be in:PATH" "$@" 3 in:four null
    assert_fails 1 "cannot read absent" "$@" in:absent in:four null
    assert_fails 1 "cannot write no/x" "$@" out:no/x:4 in:four null
    assert_fails 2 "would both replace" "$@" inout:four inout:./four null
    assert_fails 2 "would both replace" "$@" out:new:4 out:./new:4 null
    assert_fails 2 "the kernel's source" "$@" out:kernels.cu:4 in:four null
    assert_fails 2 "--report would replace new" "$@" out:new:4 in:four null --report new
    assert_fails 2 "--report would replace four" "$@" out:new:4 in:four null --report four
    assert_equal "$(cat four)" 1234
    assert_equal "$(find . -type f | sort | xargs)" "./four ./kernels.cu ./stderr ./stdout"
}

test_run_opencl_c_with_defines_and_includes() {
    mkdir include
    echo '#define OFFSET 100' >include/offset.h
    cat >reverse.cl <<'END'
#include "offset.h"
kernel void reverse(global int *out, local int *tile) {
    tile[get_local_id(0)] = get_global_id(0) * FACTOR + OFFSET;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[1 - get_local_id(0)];
}
END
    set -- run reverse.cl reverse --backend auto --grid 2 --block 2 -DFACTOR=2 -I include out:-:16
    assert_equal "$(portcompute "$@" 8 | numbers d4)" "102 100 106 104"
    assert_equal "$(portcompute "$@" --shared 8 --first-block 1 | numbers d4)" "0 0 106 104"
    portcompute "$@" 8 --whole-launch 2>stderr >stdout
    assert_contains stderr "runs as one whole launch"

    shift 2
    assert_equal "$(portcompute run - -x opencl "$@" 8 <reverse.cl | numbers d4)" "102 100 106 104"
    gzip reverse.cl
    assert_equal "$(portcompute run reverse.cl.gz "$@" 8 | numbers d4)" "102 100 106 104"
}

test_run_passes_a_large_file_in_pieces() {
    write_kernels
    seq 5000000 >x
    printf '\1' >y
    portcompute run kernels.cu add --grid 1 --block 1 inout:x in:y null
    (echo 2 && seq 2 5000000) | cmp - x
}

test_a_stopped_job_changes_no_file() {
    write_kernels
    head -c 12 /dev/zero >x
    set -- run kernels.cu spin --grid 1 --block 1 inout:x --report report
    assert_fails 124 kernels.cu:19 "$@" --timeout 0.2
    assert_contains report '"error": "'

    # The log shows when the job has begun, and so that the signal will be caught.
    PORTCOMPUTE_LOG=log "$PORTCOMPUTE" "$@" --timeout 60 2>stderr &
    until grep -qs 'launch' log || ! kill -0 $!; do sleep 0.1; done
    kill -TERM $!
    status=0
    wait $! || status=$?
    assert_equal $status 143
    assert_contains report '"status": "cancelled"'
    assert_equal "$(numbers d4 x)" "0 0 0"
}

test_progress_shows_only_on_a_terminal() {
    command -v script >/dev/null || skip "script(1) is not installed"
    write_kernels
    arguments="run kernels.cu spin --grid 1 --block 1 out:x:12 --timeout 2"
    script -qc "'$PORTCOMPUTE' $arguments" /dev/null >screen </dev/null
    assert_contains screen '%  0:0'
    # shellcheck disable=SC2086 # a list of words
    assert_fails 124 "time limit" $arguments
    assert_equal "$(wc -l <stderr) $(tr -cd '\r' <stderr)" "1 "
}

test_ybus_writes_matrix_market() {
    portcompute ybus "$examples/case4.m" --report report >matrix
    assert_equal "$(head -n 1 matrix)" "%%MatrixMarket matrix coordinate complex general"
    assert_equal "$(grep -E '^(4 4 12|2 [123] .*)$' matrix | xargs)" \
        "4 4 12 2 1 0 4 2 2 4 -7.5 2 3 -4 4"
    assert_contains report '"nonzeros": 12'

    (cat "$examples/case4.m" && echo 'mpc.bus(3, BUS_TYPE) = NONE;') |
        portcompute ybus - >matrix 2>stderr
    assert_contains matrix "% isolated bus 5 is left out"
    assert_contains matrix "3 3 7"
    assert_contains stderr "1 isolated bus"
}

test_input_as_it_is_saved() {
    portcompute ybus "$examples/case4.m" >expected
    (printf '\357\273\277' && sed 's/$/\r/' "$examples/case4.m") | gzip >case.m.gz
    portcompute ybus case.m.gz | cmp - expected
    portcompute ybus - <case.m.gz | cmp - expected

    head -c -4 case.m.gz >cut.gz
    assert_fails 1 "cut.gz is truncated" ybus cut.gz
    (cat cut.gz && printf 1234) >damaged.gz
    assert_fails 1 "damaged.gz is damaged" ybus damaged.gz
    printf '\377\376m\0p\0c\0' >wide.m
    assert_fails 1 UTF-16 ybus wide.m
    truncate -s 2G huge.m
    assert_fails 1 "larger than the limit" ybus huge.m
    yes '// on and on' | assert_fails 1 "larger than the limit" emit - k --to cuda
    assert_fails 1 "cannot read ." ybus .
}

test_output_appears_whole_or_not_at_all() {
    set -- ybus "$examples/case4.m"
    portcompute "$@" >expected
    echo old >matrix
    assert_fails 1 "never sets" ybus /dev/null -o matrix
    assert_fails 1 "cannot write ." "$@" -o .
    assert_fails 1 "cannot write /dev/full" "$@" -o /dev/full
    if portcompute "$@" >/dev/full 2>stderr; then fail "a full disk went unnoticed"; fi
    assert_equal "$(cat matrix)" old

    portcompute "$@" -o /dev/stdout >>matrix
    (echo old && cat expected) | cmp - matrix
    ln -s later link
    portcompute "$@" -o link
    cmp later expected
    mkfifo pipe
    cmp pipe expected &
    portcompute "$@" -o pipe
    wait $!
    assert_equal "$(find . -name '.portcompute*')" ""
}

test_the_report_is_json_whatever_the_path() {
    assert_fails 1 "cannot read" ybus "$(printf 'a"b\377')" --report report
    assert_contains report 'cannot read a\"b?'
    assert_contains report '"device": null'
}

run_tests
