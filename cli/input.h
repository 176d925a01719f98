/* Reads an input whole. The path "-" is standard input. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "failure.h"

typedef struct cli_input {
    const char *name; /* for messages: the path, or "standard input" */
    char *data;       /* followed by a zero byte */
    size_t size;
} cli_input;

/*
 * Unpacks gzip and drops a UTF-8 byte-order mark. Refuses damaged or truncated gzip, text with a
 * zero byte, and text longer than max_bytes once unpacked. Line ends stay as they are.
 */
bool cli_read_text(cli_input *input, const char *path, size_t max_bytes);
/* The bytes exactly as they are. */
bool cli_read_bytes(cli_input *input, const char *path, size_t max_bytes);
/* Also safe after a failed read. */
void cli_free_input(cli_input *input);

/* In either case. */
bool cli_ends_with(const char *text, size_t length, const char *suffix);

#endif
