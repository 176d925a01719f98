#ifndef PC_PI_H
#define PC_PI_H

#include "kernels/workload.h"

/*
 * The nine digits that follow the point in 10^exponent pi, from sums that are right to the given
 * bits, 33 to 64. Fewer bits give the same digits, but need a second sum more often.
 */
pc_status pc_pi_prove_digits(uint32_t *digits, pc_workload *work, uint32_t exponent, unsigned bits);

#endif
