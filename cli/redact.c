#include "analyzer/redact/redact.h"
#include "base/output.h"
#include "cli/session.h"
#include "hprof/redacted.h"

#include <string.h>
#include <unistd.h>

static void describe(DocNode *document, const char *path, const Redaction *redaction) {
    doc_label(document, "Redacted copy: %s", path);
    doc_field(document, "bytes", "Size", doc_bytes(redaction->bytes));
    doc_field(document, "arrays_blanked", "Arrays and strings blanked", doc_count(redaction->arrays_blanked));
    doc_field(document, "symbols_dropped", "Literals and other symbols dropped",
              doc_count(redaction->symbols_dropped));
    doc_field(document, "symbols_kept", "Names of classes, fields and methods kept",
              doc_count(redaction->symbols_kept));
    doc_field(document, "arrays_kept", "Thread, enum and JVM names kept", doc_count(redaction->arrays_kept));
    DocNode *lines =
        doc_lines(document, "fields_kept", "Flags and bounds kept for the verdict, outside the JDK");
    for (size_t i = 0; i < redaction->fields.count; i++) doc_line(lines, "%s", redaction->fields.items[i]);
}

static bool answer_redact(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    Output output;
    unsigned flags = OUTPUT_PRIVATE | (hprof_is_redacted(options->output) ? FILE_HEAP_DUMP : 0);
    if (!session_need_values(query, options, "redact", error) ||
        !output_open(&output, options->output, flags, error))
        return false;
    reply->has_streamed = output.direct;
    Redaction redaction;
    bool ok = redact_write(query, output.stream, &redaction, error) && query_check(query, error);
    if (!ok) output_discard(&output);
    ok = ok && output_commit(&output, error);
    if (ok && strcmp(options->output, "-") != 0) describe(reply->document, options->output, &redaction);
    free(redaction.fields.items);
    return ok;
}

bool command_redact(const Options *options, Reply *reply, Error *error) {
    const char *path = options->output;
    if (text_ends_with(path, ".gz") || text_ends_with(path, ".zst"))
        return error_input(
            error,
            "redact writes a plain dump; to compress it, use: heapsift redact DUMP -o - | gzip > FILE");
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        return error_input(error, "a dump cannot be written to a terminal");
    // A name that will not do is refused before the long work.
    return (strcmp(path, "-") == 0 || hprof_is_redacted(path) || output_may_replace(path, 0, error)) &&
           session_answer(options, reply, answer_redact, NULL, error);
}
