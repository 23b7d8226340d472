#include "cli/session.h"

#include "analyzer/diagnose/gather.h"
#include "analyzer/heap/values.h"
#include "base/stream.h"

IndexOptions session_index_options(const Options *options) {
    return (IndexOptions){.index_path = options->index,
                          .model = (HeapModelId)options->model,
                          .is_model_given = options_given(options, "model"),
                          .dump_number = (unsigned)options->dump,
                          .threads = (unsigned)options->threads,
                          .shows_values = options->show_values,
                          .max_memory = options->max_memory,
                          .knowledge = options->knowledge,
                          .accepts_other_knowledge = !options->shows_owners};
}

ViewOptions session_view_options(const Options *options) {
    return (ViewOptions){.top = options->top, .show_values = options->show_values};
}

Page session_page(const Options *options, uint64_t rows, Reply *reply) {
    Page page = {options->skip, rows};
    reply->next_skip = page_end(page);
    return page;
}

bool session_answer(const Options *options, Reply *reply, HeapAnswer *answer, void *context, Error *error) {
    if (reply->query) {
        bool is_answered = answer(reply->query, options, reply, context, error);
        return query_check(reply->query, error) && is_answered;
    }
    const char *path = options->arguments.items[0];
    IndexOptions index_options = session_index_options(options);
    for (;; index_options.must_rebuild = true) {
        Heap *heap = gather_open_heap(path, index_options, error);
        if (!heap) return false;
        Query *query = query_begin(heap);
        bool is_answered =
            index_options.must_rebuild && reply->has_streamed
                ? error_input(error,
                              "%s: its index was damaged and has been built again; run the command again",
                              path)
                : answer(query, options, reply, context, error);
        bool is_sound = query_check(query, error);
        bool can_mend = heap_needs_rebuild(heap) && !index_options.must_rebuild && heap->dump_path &&
                        !store_is_index(path);
        query_end(query);
        heap_close(heap);
        if (!can_mend) return is_answered && is_sound;
        doc_destroy(reply->document);
        reply->document = doc_create();
        reply->budget_broken = false;
    }
}

bool session_need_values(Query *query, const Options *options, const char *what, Error *error) {
    if (values_available(query)) return true;
    return query_check(query, error) &&
           error_input(error, "%s: %s reads values, which an index does not hold; name the dump itself",
                       options->arguments.items[0], what);
}

void session_title(const Heap *heap, const Options *options, Reply *reply, const char *what) {
    doc_label(reply->document, "%s: %s", what, stream_name_of(options->arguments.items[0]));
    view_caveats(reply->document, heap);
}
