/* Joins traced code to the dependence checker. */
#pragma once

#include "probe/area.h"

/* Without a file of sites the plan only counts, and nothing here runs. */
void tracing_start(const char *directory);

/* Reads the thread's events, and then enters or leaves the loop at `site` unless that is NO_SITE.
 */
void tracing_report(struct area *area, uint32_t site, uint64_t stack_pointer);

void tracing_report_from_copy(void);
