/* A libFuzzer target for the MATPOWER reader. A case is either sound or refused with a message. */
#include "cli/matpower/case.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    const cli_input input = {.name = "case.m", .data = text, .size = strlen(text)};
    pc_power_grid grid;
    cli_forget_failure();
    const bool is_read = matpower_read_case(&grid, &input);
    if (is_read == (cli_get_failure()->message != nullptr))
        abort();
    matpower_free_case(&grid);
    free(text);
    return 0;
}
