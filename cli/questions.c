// The commands that answer one question about a dump.
#include "analyzer/heap/search.h"
#include "analyzer/queries/lookup.h"
#include "analyzer/views/dominator_groups.h"
#include "analyzer/views/dominators.h"
#include "analyzer/views/histogram.h"
#include "analyzer/views/holders.h"
#include "analyzer/views/loaders.h"
#include "analyzer/views/object.h"
#include "analyzer/views/paths.h"
#include "analyzer/views/retained.h"
#include "analyzer/views/threads.h"
#include "analyzer/views/waste.h"
#include "cli/session.h"

static bool answer_histogram(Query *query, const Options *options, Reply *reply, void *context,
                             Error *error) {
    const Heap *heap = query->heap;
    (void)context;
    const bool *is_chosen =
        options->class_pattern ? search_classes(heap, options->class_pattern, &query->arena, error) : NULL;
    if (options->class_pattern && !is_chosen) return false;
    session_title(heap, options, reply, "Histogram");
    // A page has room for all, and its filter and sorting are of little use with less.
    bool has_all = options->format == FORMAT_HTML && !options_given(options, "top");
    view_histogram(reply->document, heap, (HistogramGrouping)options->by, is_chosen,
                   session_page(options, has_all ? UINT64_MAX : options->top, reply));
    view_unreachable(reply->document, heap, is_chosen,
                     options_given(options, "top") ? options->top : options->top / 3);
    return true;
}

bool command_histogram(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_histogram, NULL, error);
}

// Finds the object that the second argument names, and titles the report with it.
static bool start_on_object(Query *query, const Options *options, Reply *reply, const char *prefix,
                            ObjectIndex *object, Error *error) {
    const Heap *heap = query->heap;
    if ((*object = lookup_object(heap, options->arguments.items[1], error)) == NO_OBJECT) return false;
    doc_label(reply->document, "%s%s at %s", prefix, view_object_name(heap, *object, &query->arena),
              text_address(heap_get(heap, COLUMN_ADDRESS, *object)).text);
    view_caveats(reply->document, heap);
    return true;
}

static bool answer_dominators(Query *query, const Options *options, Reply *reply, void *context,
                              Error *error) {
    (void)context;
    TreePart part = {.top_object = NO_OBJECT, .depth = MAX(options->depth, 1)};
    // Each level multiplies the rows.
    uint64_t width = part.depth == 1 || options_given(options, "top") ? options->top : part.depth > 3 ? 3 : 5;
    part.page = session_page(options, width, reply);
    if (options->arguments.count == 1)
        session_title(query->heap, options, reply, "Dominators");
    else if (!start_on_object(query, options, reply, "Retained by ", &part.top_object, error))
        return false;
    doc_treemap(view_dominators(reply->document, query, part), "retained");
    return true;
}

static bool answer_dominator_groups(Query *query, const Options *options, Reply *reply, void *context,
                                    Error *error) {
    (void)context, (void)error;
    session_title(query->heap, options, reply, "Dominators by class");
    view_dominator_groups(reply->document, query, options->depth ? options->depth : UINT64_MAX,
                          options_given(options, "top") ? options->top : 3);
    return true;
}

// Finds the classes of a pattern, and titles the report with it.
static const bool *start_on_classes(Query *query, const Options *options, Reply *reply, const char *prefix,
                                    const char *pattern, Error *error) {
    const bool *is_chosen = search_classes(query->heap, pattern, &query->arena, error);
    if (is_chosen)
        session_title(query->heap, options, reply, arena_format(&query->arena, "%s%s", prefix, pattern));
    return is_chosen;
}

static bool answer_class_dominators(Query *query, const Options *options, Reply *reply, void *context,
                                    Error *error) {
    (void)context;
    const bool *is_chosen =
        start_on_classes(query, options, reply, "Dominators of ", options->dominated_pattern, error);
    if (is_chosen) view_class_dominators(reply->document, query, is_chosen, options->top);
    return is_chosen;
}

bool command_dominators(const Options *options, Reply *reply, Error *error) {
    bool is_grouped = options_given(options, "by");
    if (options->skip && (is_grouped || options->dominated_pattern))
        return error_input(error, "dominators --skip goes with no --by or --of; raise --top");
    if (options->dominated_pattern && (is_grouped || options->depth || options->arguments.count > 1))
        return error_input(error, "dominators --of goes with no ADDRESS, --by or --depth");
    if (options->dominated_pattern)
        return session_answer(options, reply, answer_class_dominators, NULL, error);
    if (is_grouped && (options->by != HISTOGRAM_BY_CLASS || options->arguments.count > 1))
        return error_input(error, "dominators groups only the whole tree, and only with --by class");
    return session_answer(options, reply, is_grouped ? answer_dominator_groups : answer_dominators, NULL,
                          error);
}

// `cuts` is NULL for the chains as they are.
static bool add_paths(Query *query, const Options *options, Reply *reply, Cuts *cuts, Error *error) {
    ViewOptions view = session_view_options(options);
    if (options->class_pattern) {
        const bool *is_chosen =
            start_on_classes(query, options, reply, "What holds ", options->class_pattern, error);
        if (is_chosen && cuts) view_class_holders(reply->document, cuts, is_chosen, view);
        if (is_chosen && !cuts) view_class_paths(reply->document, query, is_chosen, view);
        return is_chosen;
    }
    ObjectIndex object;
    if (!start_on_object(query, options, reply, "What holds ", &object, error)) return false;
    if (cuts)
        view_object_holders(reply->document, cuts, object, options->all, view);
    else
        view_path(reply->document, query, object, view);
    if (heap_is_class(query->heap, object))
        doc_paragraph(reply->document, NULL,
                      "This is the class itself; `--class` shows what holds its instances.");
    return true;
}

static bool answer_paths(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    const Words *excluded = &options->exclusions;
    for (size_t i = 0; i < excluded->count; i++)
        if (!cuts_check_pattern(query->heap, excluded->items[i], error)) return false;
    Cuts cuts = {.query = query, .excluded = excluded->items, .excluded_count = excluded->count};
    bool ok = add_paths(query, options, reply, options->all || excluded->count > 0 ? &cuts : NULL, error);
    cuts_destroy(&cuts);
    return ok;
}

bool command_paths(const Options *options, Reply *reply, Error *error) {
    if ((options->arguments.count == 2) == (options->class_pattern != NULL))
        return error_input(error, "paths takes either an ADDRESS or --class PATTERN");
    return session_answer(options, reply, answer_paths, NULL, error);
}

static bool find_retainers(Query *query, const Options *options, Reply *reply, Objects *objects,
                           Error *error) {
    if (options->class_pattern) {
        const bool *is_chosen =
            start_on_classes(query, options, reply, "Retained by all ", options->class_pattern, error);
        if (is_chosen) *objects = search_instances(query, is_chosen, UINT64_MAX);
        return is_chosen;
    }
    for (size_t i = 1; i < options->arguments.count; i++) {
        ObjectIndex object = lookup_object(query->heap, options->arguments.items[i], error);
        if (object == NO_OBJECT) return false;
        ARRAY_PUSH(objects, object);
    }
    if (objects->count == 1)
        return start_on_object(query, options, reply, "Retained by ", objects->items, error);
    session_title(query->heap, options, reply,
                  arena_format(&query->arena, "Retained by %s objects", text_count(objects->count).text));
    return true;
}

static bool answer_retained(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    Objects objects = {0};
    bool ok = find_retainers(query, options, reply, &objects, error);
    if (ok) view_retained(reply->document, query, objects, options->top);
    free(objects.items);
    return ok;
}

bool command_retained(const Options *options, Reply *reply, Error *error) {
    if ((options->arguments.count > 1) == (options->class_pattern != NULL))
        return error_input(error, "retained takes either ADDRESS... or --class PATTERN");
    return session_answer(options, reply, answer_retained, NULL, error);
}

static bool answer_object(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    ObjectIndex object;
    if (!start_on_object(query, options, reply, "", &object, error)) return false;
    view_object(reply->document, query, object,
                options_given(options, "only") ? (ObjectPart)options->only : OBJECT_WHOLE,
                session_page(options, options->top, reply));
    return true;
}

bool command_object(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_object, NULL, error);
}

static bool answer_threads(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    const char *pattern = options->arguments.count > 1 ? options->arguments.items[1] : NULL;
    session_title(query->heap, options, reply, "Threads");
    return view_threads(reply->document, query, pattern, session_view_options(options)) > 0 || !pattern ||
           error_input(error,
                       "no thread has the name or address '%s'; in a name, * matches anything, and a name "
                       "that ends in … is whole only with --show-values",
                       pattern);
}

bool command_threads(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_threads, NULL, error);
}

static bool answer_loaders(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context, (void)error;
    session_title(query->heap, options, reply, "Class loaders");
    view_loaders(reply->document, query, session_view_options(options));
    return true;
}

bool command_loaders(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_loaders, NULL, error);
}

static bool answer_waste(Query *query, const Options *options, Reply *reply, void *context, Error *error) {
    (void)context;
    if (!session_need_values(query, options, "waste", error)) return false;
    session_title(query->heap, options, reply, "Waste");
    view_waste(reply->document, query, session_view_options(options));
    return true;
}

bool command_waste(const Options *options, Reply *reply, Error *error) {
    return session_answer(options, reply, answer_waste, NULL, error);
}
