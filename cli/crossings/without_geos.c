/* Takes the place of wkt.c after configure --without-geos. */
#include "lines.h"

bool cli_parse_wkt(cli_lines *, cli_input *input)
{
    return cli_fail("%s is not GeoJSON, and this portcompute was built without GEOS, which reads "
                    "well-known text",
                    input->name);
}
