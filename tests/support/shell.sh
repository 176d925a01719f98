# shellcheck shell=sh
# For tests of the command. A script defines functions named test_*, then calls run_tests. Each runs
# in an empty folder of its own, and fails at the first command that does.

: "${PORTCOMPUTE:?must name the built command}"

portcompute() {
    "$PORTCOMPUTE" "$@"
}

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "SKIP $current_test: $*"
    exit 0
}

need_nvcc() {
    command -v nvcc >/dev/null || skip "nvcc is not installed"
    nvcc -x cu -E /dev/null >/dev/null || skip "nvcc refuses this GCC; name another in NVCC_CCBIN"
}

assert_equal() {
    [ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# assert_contains FILE TEXT
assert_contains() {
    grep -qF -- "$2" "$1" || fail "'$2' is missing from $1: $(cat "$1")"
}

# assert_fails STATUS TEXT ARGUMENT...: the command exits so, says so, and prints no result.
assert_fails() {
    wanted_status=$1 wanted_text=$2 status=0
    shift 2
    portcompute "$@" >stdout 2>stderr || status=$?
    [ "$status" = "$wanted_status" ] || fail "portcompute $* exited with $status: $(cat stderr)"
    assert_contains stderr "$wanted_text"
    [ ! -s stdout ] || fail "portcompute $* printed a result"
}

# Ends with the line that Check prints, so that both kinds of test are counted alike.
run_tests() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    names=$(sed -n 's/^\(test_[a-z0-9_]*\)() {$/\1/p' "$0")
    count=0 failures=0
    for current_test in $names; do
        mkdir "$scratch/$current_test"
        (
            set -e
            cd "$scratch/$current_test"
            "$current_test"
        )
        # shellcheck disable=SC2181 # as a condition, the subshell would ignore set -e
        if [ $? != 0 ]; then
            echo "FAILED $current_test"
            failures=$((failures + 1))
        fi
        count=$((count + 1))
    done
    echo "Checks: $count, Failures: $failures, Errors: 0"
    [ "$failures" = 0 ]
}
