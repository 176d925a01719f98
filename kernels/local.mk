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

# A workload embeds its device code as one text, in which each .cu file names itself with #line.
EXTRA_DIST += kernels/crossings/layout.h kernels/crossings/orientation.cu
EXTRA_DIST += kernels/crossings/order.cu kernels/crossings/region.cu
EXTRA_DIST += kernels/crossings/tree.cu kernels/crossings/search.cu
EXTRA_DIST += kernels/matrix_add/layout.h kernels/matrix_add/matrix_add.cu
EXTRA_DIST += kernels/pi/layout.h kernels/pi/pi.cu
EXTRA_DIST += kernels/ybus/layout.h kernels/ybus/ybus.cu
