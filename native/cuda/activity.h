/* Turns CUPTI's records of what the device did into commands. */
#pragma once

#include "trace/trace.h"

/* Returns CUPTI's result. */
int activity_start(void);
void activity_stop(void);

/* Records come late, so whether one is wanted is decided when its call is made. */
void activity_note_call(uint32_t correlation);

/* Each launch that the driver accepted must have its record by the end. */
void activity_expect_kernel(uint32_t correlation, const char *name);
void activity_check_count(void);

uint64_t activity_buffers_taken(void);
