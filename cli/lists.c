// `instances` and `strings`, which list objects one by one.
#include "analyzer/views/lists.h"

#include "analyzer/heap/search.h"
#include "cli/session.h"

static bool answer_instances(Query *query, const Options *options, Reply *reply, void *context,
                             Error *error) {
    (void)context;
    const char *pattern = options->arguments.items[1];
    const bool *is_chosen = search_classes(query->heap, pattern, &query->arena, error);
    if (!is_chosen) return false;
    session_title(query->heap, options, reply, arena_format(&query->arena, "Instances of %s", pattern));
    view_instances(reply->document, query, is_chosen, session_page(options, options->top, reply),
                   options->show_values);
    return true;
}

bool command_instances(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_instances, NULL, error);
}

static bool answer_strings(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    const char *text = options->arguments.items[1];
    if (query->hides_contents)
        return error_input(
            error, "strings are the heap's contents, and the server was started without --show-values");
    if (!session_need_values(query, options, "strings", error)) return false;
    session_title(query->heap, options, reply, arena_format(&query->arena, "Strings with \"%s\"", text));
    view_strings(reply->document, query, text, session_page(options, options->top, reply));
    return true;
}

bool command_strings(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_strings, NULL, error);
}
