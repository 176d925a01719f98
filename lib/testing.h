/* What the tests may change about an open device, to reach rare paths on any hardware. */
#ifndef PC_TESTING_H
#define PC_TESTING_H

#include "portcompute.h"

struct test_knobs {
    /* For kernels compiled from now on. */
    bool check_every_turn; /* every loop, however short, can pause on every turn */
    bool no_clock;         /* as on a device that has none, which on OpenCL is not NVIDIA's */
    /* For jobs started from now on. */
    bool zero_slice; /* every check pauses, and every block that may be skipped is */
    double hang_ms;  /* how late a launch may be before it is abandoned; 0 for the usual */
};

struct test_knobs *pc_device_knobs(pc_device *device);

#endif
