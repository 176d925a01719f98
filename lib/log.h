/* A device's diary, kept only for a caller who asks for one. */
#ifndef PC_LOG_H
#define PC_LOG_H

#include "error.h"

#include <stdio.h>

struct log {
    void (*write)(const char *line, void *user); /* NULL when nobody listens */
    void *user;
    FILE *own_file;
    double opened_ns;
};

/* Writes to the options' callback, or else to where PORTCOMPUTE_LOG says. */
pc_status pc_log_open(struct log *log, const pc_device_options *options);
void pc_log_close(struct log *log);
[[gnu::format(gnu_printf, 2, 3)]]
void pc_log(const struct log *log, const char *format, ...);

#endif
