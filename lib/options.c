#include "options.h"

#include "error.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* No release will have options this large, so such a struct_size was never set. */
enum { LARGEST_STRUCT = 1024 };

pc_status pc_struct_read(void *to, size_t to_size, const void *from, const char *macro)
{
    memset(to, 0, to_size);
    if (!from)
        return PC_OK;
    size_t size = *(const size_t *)from;
    if (size < sizeof size || size > LARGEST_STRUCT)
        return pc_fail(PC_ERROR_ARGUMENT, "struct_size is %zu: make the struct with %s", size,
                       macro);
    for (size_t i = to_size; i < size; i++)
        if (((const unsigned char *)from)[i])
            return pc_fail(PC_ERROR_UNSUPPORTED, "%s sets a field that release %s does not have",
                           macro, pc_version());
    memcpy(to, from, size < to_size ? size : to_size);
    return PC_OK;
}

void pc_progress_write(pc_progress *to, const pc_progress *from)
{
    /* Any release's struct has room for the first's, even if its struct_size was never set. */
    const size_t first_size = offsetof(pc_progress, pause_bytes) + sizeof to->pause_bytes;
    size_t size = to->struct_size;
    if (size < first_size || size > LARGEST_STRUCT)
        size = first_size;
    memcpy(to, from, size < sizeof *from ? size : sizeof *from);
    to->struct_size = size;
}

const char *pc_environment_text(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : nullptr;
}

/* strtod wants the application's decimal point, which in many locales is a comma. */
static bool parse_decimal(double *number, const char *text)
{
    char local[64];
    size_t length = strlen(text);
    if (length >= sizeof local)
        return false;
    memcpy(local, text, length + 1);
    char *point = strchr(local, '.');
    if (point)
        *point = *localeconv()->decimal_point;
    char *end;
    *number = strtod(local, &end);
    return !*end && *number >= 0 && isfinite(*number);
}

pc_status pc_environment_number(double *number, const char *name, const char *unit)
{
    const char *text = pc_environment_text(name);
    if (text && !parse_decimal(number, text))
        return pc_fail(PC_ERROR_ARGUMENT, "%s is \"%s\", but must be a number of %s, such as 2.5",
                       name, text, unit);
    return PC_OK;
}

const char *pc_version(void)
{
    return PACKAGE_VERSION;
}
