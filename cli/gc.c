#include "analyzer/views/gc.h"

#include "analyzer/gclog/summarize.h"
#include "analyzer/gclog/write.h"
#include "base/stream.h"
#include "cli/commands.h"

#include <unistd.h>

static bool write_events(const Options *options, GcWindow window, FILE *file, Error *error) {
    GcWriter writer = {.file = file,
                       .format = options->format == FORMAT_CSV ? GC_WRITE_CSV : GC_WRITE_JSON_LINES};
    GcReadNotes notes;
    if (!gc_read_window(options->arguments.items, options->arguments.count, window, gc_writer_sink(&writer),
                        &notes, error))
        return false;
    // The events have no place for these.
    DocNode *remarks = doc_create();
    view_gc_notes(remarks, &notes);
    render(remarks, FORMAT_TEXT, render_target(stderr, STDERR_FILENO));
    doc_destroy(remarks);
    return true;
}

bool command_gc(const Options *options, Reply *reply, Error *error) {
    GcWindow window;
    if (!gc_window_parse(options->from, options->to, &window, error)) return false;
    if (options->events || options->format == FORMAT_CSV)
        return write_events(options, window, reply->target.stream, error);
    GcSummary *summary =
        gc_summarize_window(options->arguments.items, options->arguments.count, window, NULL, error);
    if (!summary) return false;

    if (options->arguments.count > 1)
        doc_label(reply->document, "GC logs: %s files", text_count(options->arguments.count).text);
    else
        doc_label(reply->document, "GC log: %s", stream_name_of(options->arguments.items[0]));
    view_gc(reply->document, summary, false);
    view_gc_tables(reply->document, summary, options->top);
    gc_summary_destroy(summary);
    return true;
}
