AC_INIT([portcompute], [0.1.0])
AC_CONFIG_SRCDIR([lib/portcompute.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS

dnl Clang is for libFuzzer. GCC 15 is the newest cross compiler for Windows that conda-forge has.
AC_MSG_CHECKING([whether $CC is recent enough])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !(__GNUC__ >= 16 || __clang_major__ >= 22 || (defined __MINGW32__ && __GNUC__ >= 15))
#error too old
#endif
int recent;]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
    AC_MSG_ERROR([portcompute needs GCC 16 or later, and $CC is version $($CC -dumpversion).
Name a later compiler, as in CC=gcc-16 CXX=g++-16.])])

AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([win32-dll])
AM_CONDITIONAL([WINDOWS], [test "${host_os#mingw}" != "$host_os"])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([fma], [m])

# The command's libraries. libportcompute itself needs none of them.
AC_ARG_WITH([geos], [AS_HELP_STRING([--without-geos], [let crossings read GeoJSON only])])
AS_IF([test "x$with_geos" = xno], [geos=], [geos="geos >= 3.10"])
AM_CONDITIONAL([HAVE_GEOS], [test -n "$geos"])
PKG_CHECK_MODULES([COMMAND], [jansson >= 2.11 $geos zlib])

AC_CHECK_HEADER([CL/cl.h], [], [AC_MSG_ERROR([the OpenCL headers (opencl-c-headers) are missing])],
    [#define CL_TARGET_OPENCL_VERSION 120])
dnl Only an example links OpenCL.
AC_CHECK_LIB([OpenCL], [clFinish], [have_libopencl=yes], [have_libopencl=no])
AM_CONDITIONAL([HAVE_LIBOPENCL], [test $have_libopencl = yes])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxHash's header (libxxhash-dev) is missing])])

dnl Only the Toolkit's headers are needed: the driver and NVRTC are loaded at run time.
AC_ARG_ENABLE([cuda], [AS_HELP_STRING([--enable-cuda],
    [build the CUDA backend @<:@default: if the CUDA Toolkit is found@:>@])])
AC_ARG_VAR([CUDA_HOME], [where the CUDA Toolkit is installed])
AC_MSG_CHECKING([for the CUDA Toolkit])
cuda_root=no
AS_IF([test "x$enable_cuda" != xno], [
    for root in "$CUDA_HOME" "$CUDA_PATH" /usr/local/cuda /opt/cuda /usr; do
        AS_IF([test -f "$root/include/cuda.h" && test -f "$root/include/nvrtc.h"],
            [cuda_root=$root; break])
    done])
AC_MSG_RESULT([$cuda_root])
AS_IF([test "x$enable_cuda$cuda_root" = xyesno],
    [AC_MSG_ERROR([--enable-cuda needs cuda.h and nvrtc.h; set CUDA_HOME to the CUDA Toolkit])])
AS_IF([test "x$cuda_root" != xno], [
    AC_SUBST([CUDA_CPPFLAGS], ["-idirafter '$cuda_root/include'"])
    AC_DEFINE_UNQUOTED([CUDA_TOOLKIT_ROOT], ["$cuda_root"], [The CUDA Toolkit, if there is one.])])
AM_CONDITIONAL([HAVE_CUDA], [test "x$cuda_root" != xno])

dnl The command loads Open MPI at run time, so it needs only the header. The example links it.
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi], [share pi among Open MPI ranks @<:@if found@:>@])])
have_mpi=no
AS_IF([test "x$with_mpi" != xno], [PKG_CHECK_MODULES([MPI], [ompi-c >= 3], [have_mpi=yes], [:])])
AS_IF([test $have_mpi = yes], [AC_DEFINE([HAVE_OPEN_MPI], [1], [Open MPI's header is installed.])],
      [test "x$with_mpi" = xyes], [AC_MSG_ERROR([--with-mpi needs Open MPI (libopenmpi-dev)])])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
PKG_CHECK_MODULES([MPFR], [mpfr], [], [MPFR_LIBS="-lmpfr -lgmp"])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile portcompute.pc])
AC_OUTPUT
