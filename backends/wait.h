/* Waiting for a launch, and explaining its failure: the parts that no driver has a say in. */
#ifndef PC_WAIT_H
#define PC_WAIT_H

#include "backend.h"

struct wait {
    double started_ns; /* has_ended may move it on, while the driver still compiles */
    double job_ns;     /* the job's age at that time */
    bool is_announced; /* the driver calls pc_wait_announce at the end, so there is no spinning */
    bool (*has_ended)(struct backend_context *context);
};

/* A backend's wait, but for the report, the driver's timers and the meaning of a failure. */
void pc_wait(struct backend_context *context, struct wait *wait, double expected_ns,
             struct backend_outcome *outcome);

/* Makes every wait in the process look at its launch again. */
void pc_wait_announce(void);

/* What a driver's error code says of a launch that it had accepted. */
enum symptom {
    SYMPTOM_TIMEOUT,
    SYMPTOM_FAULT,
    SYMPTOM_UNCLEAR, /* drivers give this code for both */
    SYMPTOM_MEMORY,
};

pc_status pc_launch_failure(const pc_device_info *device, enum symptom symptom, double elapsed_ns,
                            const char *code);

#endif
