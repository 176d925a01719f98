include_HEADERS += kernels/portcompute_workloads.h
libinternal_la_SOURCES += kernels/ledger.c kernels/ledger.h
libinternal_la_SOURCES += kernels/spread.c
libinternal_la_SOURCES += kernels/team.c kernels/team.h
libinternal_la_SOURCES += kernels/workload.c kernels/workload.h
libinternal_la_SOURCES += kernels/crossings/crossings.c
libinternal_la_SOURCES += kernels/crossings/launches.c kernels/crossings/launches.h
libinternal_la_SOURCES += kernels/matrix_add/matrix_add.c
libinternal_la_SOURCES += kernels/pi/pi.c kernels/pi/pi.h
libinternal_la_SOURCES += kernels/pi/sum.c kernels/pi/sum.h
libinternal_la_SOURCES += kernels/ybus/plan.c kernels/ybus/plan.h
libinternal_la_SOURCES += kernels/ybus/ybus.c

# A workload's device code is these files of its folder, joined in this order into source.inc.
crossings_device = layout.h orientation.cu order.cu region.cu tree.cu search.cu
matrix_add_device = layout.h matrix_add.cu
pi_device = layout.h pi.cu
ybus_device = layout.h ybus.cu

workloads = crossings matrix_add pi ybus
device_files = $(addprefix kernels/$1/,$($1_device))
EXTRA_DIST += $(foreach workload,$(workloads),$(call device_files,$(workload)))
BUILT_SOURCES += $(workloads:%=kernels/%/source.inc)
.SECONDEXPANSION:
kernels/%/source.inc: $$(call device_files,$$*) build-aux/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && \
	awk 'FNR == 1 { print "#line 1 \"" FILENAME "\"" } { print }' $(call device_files,$*)) | \
	$(srcdir)/build-aux/embed - >$@.tmp && mv $@.tmp $@
