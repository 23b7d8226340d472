#include "analyzer/gclog/aside.h"

#include "base/memory.h"

#include <strings.h>

typedef struct {
    GcWord start;
    GcSign sign;
    unsigned flags;
    bool is_cause, is_mixed;
} Aside;

static const Aside ASIDES[] = {
    {GC_WORD("Normal"), .sign = {"g1", GC_SIGN_STRONG}},
    {GC_WORD("Concurrent Start"), .sign = {"g1", GC_SIGN_STRONG}},
    {GC_WORD("Concurrent End"), .sign = {"g1", GC_SIGN_STRONG}},
    {GC_WORD("Prepare Mixed"), .sign = {"g1", GC_SIGN_STRONG}},
    {GC_WORD("Mixed"), .is_mixed = true},
    {GC_WORD("mixed"), .is_mixed = true},
    {GC_WORD("partial"), .is_mixed = true},
    {GC_WORD("young"), .flags = 0},
    {GC_WORD("initial-mark"), .flags = 0},
    {GC_WORD("Evacuation Failure"), .flags = GC_EVACUATION_FAILURE},
    {GC_WORD("to-space "), .flags = GC_EVACUATION_FAILURE},
    {GC_WORD("promotion failed"), .flags = GC_PROMOTION_FAILURE},
    {GC_WORD("concurrent mode failure"), .flags = GC_CONCURRENT_MODE_FAILURE},
    {GC_WORD("G1 "), .is_cause = true, .sign = {"g1", GC_SIGN_STRONG}},
    {GC_WORD("CMS "), .is_cause = true, .sign = {"cms", GC_SIGN_STRONG}},
    {GC_WORD("Ergonomics"), .is_cause = true, .sign = {"parallel", GC_SIGN_STRONG}},
    {GC_WORD("CollectOnAllocation"), .is_cause = true, .sign = {"native-image", GC_SIGN_STRONG}},
    {GC_WORD("Collect on allocation"), .is_cause = true, .sign = {"native-image", GC_SIGN_STRONG}},
    {GC_WORD("Metadata GC Clear Soft"), .is_cause = true, .flags = GC_METASPACE_FULL},
    {GC_WORD("Last ditch collection"), .is_cause = true, .flags = GC_METASPACE_FULL},
};

void gc_aside_apply(GcOutput *output, GcEvent *event, GcText aside, bool may_be_cause) {
    for (const Aside *row = ASIDES; row < ASIDES + COUNT_OF(ASIDES); row++) {
        GcText rest = aside;
        if (!gc_scan_word(&rest, row->start)) continue;
        gc_output_sign(output, row->sign);
        event->flags |= row->flags;
        if (row->is_mixed && event->kind == GC_YOUNG) event->kind = GC_MIXED;
        may_be_cause &= row->is_cause;
        break;
    }
    if (may_be_cause && !event->cause.text[0] && !gc_is_digit(gc_peek(aside)))
        gc_label_set(&event->cause, aside.at, gc_text_length(aside));
}

bool gc_aside_is_among(GcText text, const char *words) {
    for (GcText aside;
         (text.at = memchr(text.at, '(', gc_text_length(text))) && gc_scan_parentheses(&text, &aside);)
        if (gc_text_length(aside) == strlen(words) && strncasecmp(aside.at, words, strlen(words)) == 0)
            return true;
    return false;
}
