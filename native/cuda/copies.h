/* Records what data a copy or fill moves. Call these when the driver has accepted it. */
#pragma once

#include "cuda/vendor.h"
#include <stdbool.h>

struct copy {
    uint64_t source, target; /* 0 for an array */
    uint64_t bytes;          /* 0 if they are not one known range */
    uint32_t correlation;
    bool is_async, has_dependency;
};

uint64_t copy_side_address(const struct copy_side *side);

enum copy_outcome { COPY_QUEUED, COPY_WAITED, COPY_ON_HOST };

enum copy_outcome record_copy(struct copy copy);

void record_fill(struct copy fill);
