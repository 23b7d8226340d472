#include "analyzer/views/gc_sizing.h"

#include "analyzer/gclog/sizing.h"

#include <inttypes.h>

static const char *const REMARKS[] = {
    [GC_SIZING_FINITE] =
        "The live data was still rising when the JVM ended. These sizes fit a job that ends there; "
        "if it is a service, no size is enough until `heapsift analyze` has shown what grows.",
    [GC_SIZING_RISING] =
        "None can be recommended while the live data rises: the log does not show where it stops.",
    [GC_SIZING_EXHAUSTED] =
        "None can be recommended: memory ran out, so the log does not show how much is needed. "
        "If a dump shows an overflow and no leak, run with more room and give that log.",
    [GC_SIZING_TOO_LITTLE] =
        "None can be recommended: that takes five collections with their sizes and times.",
};

static void add_sizes(DocNode *section, const GcSummary *summary, const GcSizing *sizing) {
    int64_t now = summary->run.jvm.heap_max, megabytes = (sizing->heap + (1 << 20) - 1) >> 20;
    doc_field_format(section, NULL, "Heap",
                     "-Xms%" PRId64 "m -Xmx%" PRId64 "m (%s%s), for %s%s of live data at its peak", megabytes,
                     megabytes,
                     now == sizing->heap ? "the same limit as now"
                     : now > 0           ? "now "
                                         : "the log shows the heap's size, but not its limit",
                     now > 0 && now != sizing->heap ? text_bytes((uint64_t)now).text : "",
                     sizing->is_live_exact ? "" : "at most ", text_bytes((uint64_t)sizing->live).text);
    doc_field_format(section, NULL, "Container limit",
                     "%" PRId64 "Mi, plus any direct buffers and native libraries' memory",
                     sizing->container >> 20);
    if (!isnan(sizing->throughput))
        doc_field_format(section, NULL, "Expected throughput", "about %.1f%% under the same load",
                         floor(sizing->throughput * 1e3) / 10);
    double length = summary->run.end - summary->run.start;
    if (!summary->run.has_exit && length < GC_TELLING_RUN)
        doc_paragraph(section, NULL, "This rests on only %s. A log that includes the peak load tells more.",
                      text_duration(length).text);
    if (sizing->collector) doc_paragraph(section, NULL, "Consider `%s`. %s", sizing->flags, sizing->reason);
}

void view_gc_sizing(DocNode *parent, const GcSummary *summary) {
    Arena arena = {0};
    GcSizing sizing = gc_sizing(summary, &arena);
    DocNode *section = doc_section(parent, "sizing", "Sizing");
    doc_field(section, "basis", NULL, doc_text(gc_sizing_basis_name(sizing.basis)));
    doc_field(section, "live", NULL, doc_known_bytes(sizing.live));
    doc_field(section, "heap", NULL, doc_known_bytes(sizing.heap));
    doc_field(section, "container", NULL, doc_known_bytes(sizing.container));
    doc_field(section, "throughput", NULL, doc_fraction(sizing.throughput));
    doc_field(section, "collector", NULL, doc_text(sizing.collector));
    doc_field(section, "reason", NULL, doc_text(sizing.reason));
    if (REMARKS[sizing.basis]) doc_paragraph(section, NULL, "%s", REMARKS[sizing.basis]);
    if (sizing.heap != GC_UNKNOWN) add_sizes(section, summary, &sizing);
    arena_destroy(&arena);
}
