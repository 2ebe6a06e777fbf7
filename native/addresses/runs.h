/* Reasons about the runs of one loop's sites, so that most need not be taken pass by pass.
 * The runs are in the order of their sites, and all have the same count. */
#pragma once

#include "addresses/shadow.h"

/* Whether no pass can touch what another pass writes. */
bool passes_are_independent(const struct run *runs, size_t count);

/* Joins the sites that unrolling or a vector's width split. Returns how many runs are left. */
size_t join_neighbours(struct run *runs, size_t count);
