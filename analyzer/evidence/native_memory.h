// Native Memory Tracking's summary, which its detail and its diffs start with and a crash log quotes:
//
//     Total: reserved=1371MB +24MB, committed=144MB -44MB
//     -                    Thread (reserved=43MB +20MB, committed=3MB +2MB)
//                                 (thread #43 +20)
#pragma once

#include "analyzer/evidence/report.h"

#define CATEGORY_HEAP "Java Heap"

// `{0}` is the start of one.
typedef struct {
    bool has_total, is_diff, has_ended;
    uint64_t metaspace, metaspace_before;
} NativeSummary;

void native_summary_take(NativeSummary *summary, Report *report, GcText line);
void native_summary_end(const NativeSummary *summary, Report *report);
