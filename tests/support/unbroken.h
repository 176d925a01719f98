#ifndef PC_TEST_UNBROKEN_H
#define PC_TEST_UNBROKEN_H

#include "support.h"

enum { TURNS = 50 };

/*
 * Runs a kernel k(unsigned *out, int turns) in one launch and then in the mode, with a word of out
 * for each thread. The two must agree. Returns the second report.
 */
pc_progress compare_with_whole_launch(const char *source, pc_language language,
                                      const pc_launch *launch, int mode);

#endif
