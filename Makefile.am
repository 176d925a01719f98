ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/lib -I$(srcdir)/kernels -I$(srcdir)
AM_CFLAGS = -std=c23 -fvisibility=hidden -ffp-contract=off $(WARNINGS)
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(WERROR)

# The tests link the same objects as the library, so that they can reach what it hides.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_LIBADD =
lib_LTLIBRARIES = libportcompute.la
libportcompute_la_SOURCES =
libportcompute_la_LIBADD = libinternal.la
# CURRENT:REVISION:AGE, for each release. If only the code changed, raise REVISION. If the interface
# grew, raise CURRENT and AGE, and zero REVISION. If built programs would break, raise CURRENT and
# zero the other two; only that changes the soname, which is CURRENT - AGE.
libportcompute_la_LDFLAGS = -version-info 0:0:0 -no-undefined
include_HEADERS = lib/portcompute.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = portcompute.pc

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
EXTRA_PROGRAMS =
EXTRA_DIST = CHANGELOG.md LICENSE build-aux/packages.sh docs examples quickstart
CLEANFILES = $(EXTRA_PROGRAMS)

# Without this the loader would not find a library that is new to /usr/local/lib.
install-exec-hook:
	-if test -z '$(DESTDIR)' && test "$$(id -u)" = 0; then PATH="$$PATH:/sbin" ldconfig; fi

# Not built by default.
.PHONY: benchmarks
benchmarks: $(EXTRA_PROGRAMS)

include lib/local.mk
include lib/compiler/local.mk
include backends/local.mk
include kernels/local.mk
include cli/local.mk
include tests/local.mk
include tests/backends/local.mk
include bench/local.mk
