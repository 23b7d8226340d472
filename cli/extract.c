#include "analyzer/heap/contents.h"
#include "analyzer/queries/lookup.h"
#include "base/output.h"
#include "cli/session.h"

#include <string.h>
#include <unistd.h>

static bool refuse(Query *query, ObjectIndex object, Error *error) {
    const Heap *heap = query->heap;
    return error_input(error, "%s at %s %s", view_object_name(heap, object, &query->arena),
                       text_address(heap_get(heap, COLUMN_ADDRESS, object)).text,
                       heap_is(heap, object, CLASSES_DIRECT_BUFFER)
                           ? "has its bytes outside the heap, and so outside the dump"
                           : "is no string, array of primitives or buffer with its bytes on the heap; "
                             "`heapsift object` shows its fields");
}

static bool answer_extract(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    ObjectIndex object = lookup_object(query->heap, options->arguments.items[1], error);
    if (object == NO_OBJECT || !session_need_values(query, options, "extract", error)) return false;
    Span span = contents_find(query, object);
    if (span.array == NO_OBJECT) return refuse(query, object, error);
    Output output;
    if (!output_open(&output, options->output, OUTPUT_PRIVATE, error)) return false;
    reply->has_streamed = output.direct;
    uint64_t bytes = contents_write(query, span, output.stream);
    if (!query_check(query, error)) {
        output_discard(&output);
        return false;
    }
    if (!output_commit(&output, error)) return false;
    if (strcmp(options->output, "-") == 0) return true;
    doc_label(reply->document, "Extracted: %s", options->output);
    doc_field(reply->document, "class", "Class", doc_name(heap_class(query->heap, object)->name));
    doc_field(reply->document, "bytes", "Size", doc_bytes(bytes));
    return true;
}

bool command_extract(const Options *options, Reply *reply, Error *error) {
    if (strcmp(options->output, "-") != 0)
        return output_may_replace(options->output, 0, error) &&
               session_answer(options, reply, answer_extract, NULL, error);
    if (isatty(STDOUT_FILENO))
        return error_input(error, "a heap's bytes could upset a terminal; name a file, or add `| less`");
    return session_answer(options, reply, answer_extract, NULL, error);
}
