#!/bin/sh
# make installcheck: the installed files serve a user's program in each of the usual ways.
: "${LIBDIR:?}" "${INCLUDEDIR:?}" "${CC:=cc}"
examples=$(cd "$(dirname "$0")/../examples" && pwd)
# shellcheck source=tests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

export PKG_CONFIG_PATH="$LIBDIR/pkgconfig"
export LD_LIBRARY_PATH="$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# build_and_run FLAGS
build_and_run() {
    # shellcheck disable=SC2086 # lists of words
    $CC -std=c23 -Wall -Wextra -Werror -o scale "$examples/scale.c" $1
    assert_equal "$(./scale)" "2 4 6 8"
}

test_the_library_alone() {
    build_and_run "-I$INCLUDEDIR -L$LIBDIR -lportcompute"
}

test_pkg_config() {
    build_and_run "$(pkg-config --cflags --libs portcompute)"
}

test_static() {
    [ -f "$LIBDIR/libportcompute.a" ] || skip "no static library was built"
    build_and_run "$(pkg-config --static --cflags --libs portcompute |
        sed 's/-lportcompute/-l:libportcompute.a/')"
    assert_equal "$(ldd scale | grep portcompute)" ""
}

test_cmake() {
    head -n 1 "$examples/CMakeLists.txt" >minimum.cmake
    cmake -P minimum.cmake 2>/dev/null || skip "nothing here meets $(cat minimum.cmake)"
    cmake -S "$examples" -B . >/dev/null
    cmake --build . >/dev/null
    assert_equal "$(./scale)" "2 4 6 8"
    [ -f "$LIBDIR/libportcompute.a" ] || return 0
    assert_equal "$(./scale_static)" "2 4 6 8"
    assert_equal "$(ldd scale_static | grep portcompute)" ""
}

# compile_older_program LANGUAGE STANDARD
compile_older_program() {
    cat >older.c <<'END'
#include <portcompute_workloads.h>
pc_status launch(pc_kernel *kernel, pc_buffer *x, int n)
{
    return pc_run(kernel, PC_LAUNCH(.grid = {1}, .block = {32}), PC_ARGS(x, NULL, 2.0f, n));
}
END
    $CC -x "$1" -std="$2" -Wall -Wextra -Wpedantic -Werror -I"$INCLUDEDIR" -fsyntax-only older.c
    # As system headers they could use a later standard unremarked.
    for header in "$INCLUDEDIR"/portcompute*.h; do
        sed '/#pragma GCC system_header/d' "$header" >"${header##*/}"
    done
    $CC -x "$1" -std="$2" -Wall -Wpedantic -Werror -I. -fsyntax-only older.c
}

test_the_headers_suit_c11() {
    compile_older_program c c11
}

test_the_headers_suit_cplusplus11() {
    $CC -x c++ -fsyntax-only /dev/null 2>/dev/null || skip "there is no C++ compiler"
    compile_older_program c++ c++11
}

# A program built for another release, whose pc_launch has a field less or more.
test_structs_can_grow() {
    header=$INCLUDEDIR/portcompute.h
    mkdir earlier later
    sed '/^    pc_count global_offset/d' "$header" >earlier/portcompute.h
    sed 's/^} pc_launch;/pc_count added; &/' "$header" >later/portcompute.h
    for release in earlier later; do
        ! cmp -s "$header" $release/portcompute.h || fail "the $release header is the same"
        build_and_run "-I$release -L$LIBDIR -lportcompute"
    done
}

test_the_command() {
    portcompute ybus "$examples/case4.m" >matrix
    assert_contains matrix "4 4 12"
}

test_the_shared_library_exports_its_headers_and_no_more() {
    [ -f "$LIBDIR/libportcompute.so" ] || skip "no shared library was built"
    sed -n 's/^PC_API [^(]*\(pc_[a-z0-9_]*\)(.*/\1/p' "$INCLUDEDIR"/portcompute*.h | sort >declared
    nm -D --defined-only "$LIBDIR/libportcompute.so" | cut -d ' ' -f 3 | sort | diff declared -
}

test_the_static_library_keeps_to_its_prefix() {
    [ -f "$LIBDIR/libportcompute.a" ] || skip "no static library was built"
    assert_equal "$(nm -g --defined-only "$LIBDIR/libportcompute.a" | grep ' . ' | grep -v ' pc_')" ""
}

run_tests
