#include "analyzer/views/run.h"

void view_run(DocNode *parent, const Lab *lab, const Run *run, bool is_kept) {
    DocNode *section = doc_section(parent, "run", "Run");
    doc_field(section, "vm", "VM", doc_text(lab->toolchain.vm));
    doc_field(section, "main", "Main class", doc_name(lab->scenario->main_class));
    doc_field(section, "ending", "Ending", doc_text(ENDING_NAMES[run->ending]));
    doc_field(section, "status", NULL, doc_integer(run->process.status));
    doc_field(section, "elapsed_s", "Time", doc_seconds(run->process.seconds));
    doc_field(section, "dumped_by", "Dumped by", doc_text(run->moment));
    doc_field(section, "dump", is_kept ? "Dump" : NULL, doc_text(is_kept ? run->dump : NULL));
    doc_field(section, "gc_log", is_kept ? "GC log" : NULL, doc_text(is_kept ? run->log : NULL));
}

DocNode *view_min_heap(DocNode *parent, const MinHeap *search) {
    static const char *const RESULTS[NEED_COUNT] = {"found", "outgrows", "undecided"};
    DocNode *section =
        doc_section(parent, "min_heap", search->area == AREA_HEAP ? "Smallest heap" : "Smallest limit");
    doc_paragraph(section, "summary", "%s", search->finding);
    doc_field(section, "result", NULL, doc_text(RESULTS[search->result]));
    doc_field(section, "area", NULL, doc_text(AREA_NAMES[search->area]));
    doc_field(section, "bytes", NULL, search->result == NEED_FOUND ? doc_bytes(search->least) : doc_null());
    DocNode *table =
        DOC_TABLE(section, "runs", "", {"limit", "Limit"}, {"elapsed_s", "Time"}, {"ending", "Ending"});
    for (size_t i = 0; i < search->attempts.count; i++) {
        Attempt attempt = search->attempts.items[i];
        DOC_ROW(table, doc_bytes(attempt.limit), doc_seconds(attempt.seconds),
                doc_text(ENDING_NAMES[attempt.ending]));
    }
    return table;
}

DocNode *view_collectors(DocNode *parent, const CollectorRuns *runs) {
    DocNode *table =
        DOC_TABLE(parent, "collectors", "Collectors", {"collector", "Collector"}, {"flag", NULL},
                  {"ending", "Ending"}, {"elapsed_s", "Time"}, {"pauses", "Pauses"}, {"full_gcs", "Full"},
                  {"pause_total_s", NULL}, {"pause_max_s", "Longest"}, {"throughput", "Throughput"},
                  {"peak_heap", "Peak heap"}, {"peak_resident", "Resident"});
    for (size_t i = 0; i < runs->count; i++) {
        const CollectorRun *row = &runs->items[i];
        const Pauses *pauses = &row->pauses;
        const GcSummary *log = pauses->summary;
        DOC_ROW(
            table, doc_text(row->name), doc_text(row->flag), doc_text(ENDING_NAMES[row->run.ending]),
            doc_seconds(row->run.process.seconds),
            log ? doc_count(log->pauses - pauses->left_out) : doc_null(),
            log ? doc_count(pauses->full_gcs) : doc_null(),
            doc_seconds(log ? log->pause_total - pauses->left_out_seconds : NAN),
            doc_seconds(log ? pauses->longest.duration : NAN), doc_fraction(log ? pauses->throughput : NAN),
            doc_known_bytes(log ? log->heap.peak : GC_UNKNOWN), doc_bytes(row->run.process.peak_resident));
    }
    return table;
}
