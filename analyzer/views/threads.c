#include "analyzer/views/threads.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/queries/stack_groups.h"
#include "analyzer/queries/thread_locals.h"
#include "analyzer/queries/thread_work.h"
#include "analyzer/views/readable.h"

// Unless a thread is shown in full, people see this much of it.
enum {
    MOST_FRAMES = 24,
    MOST_LOCALS = 3,
    MOST_THREAD_LOCALS = 10,
    MOST_SERVING = 10,
    NOTABLE_BYTES = 16 * 1024,
    NOTABLE_PARTS = 100, // of the heap
    MOST_NOTABLE_FRAMES = 24
};

typedef struct {
    Query *query;
    const Stacks *stacks;
    ViewOptions options;
    bool in_full;
    const StackGroups *found;
    ThreadWork *work; // of each of its threads, with `show_values`
    Arena arena;
} View;

static void add_frame_for_scripts(View *view, DocNode *list, const Frame *frame, HeldObjects locals) {
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", "");
    doc_field(item, "frame", NULL,
              doc_name(frame ? frame_text(view->query->heap, frame, &view->arena) : NULL));
    doc_field(item, "retained", NULL, frame ? doc_bytes(frame->retained) : doc_null());
    DocNode *table = DOC_TABLE(item, "locals", NULL, {"address", ""}, {"class", ""}, {"retained", ""});
    for (const HeldObject *local = locals.items; local < locals.items + locals.count; local++)
        DOC_ROW(table, view_address(view->query->heap, local->object),
                doc_name(heap_class(view->query->heap, local->object)->name), doc_bytes(local->retained));
}

// The small locals of the JDK's own frames say little.
static void add_frame_for_people(View *view, DocNode *table, const Thread *thread, const Frame *frame,
                                 HeldObjects locals) {
    bool is_platform = !frame || heap_origin(view->query->heap, frame->class_name) == ORIGIN_PLATFORM;
    DOC_TREE_ROW(table, 0, frame && frame->retained ? doc_bytes(frame->retained) : doc_blank(), doc_blank(),
                 doc_name(frame ? frame_text(view->query->heap, frame, &view->arena) : "(native code)"));
    size_t shown = 0;
    for (const HeldObject *local = locals.items; local < locals.items + locals.count; local++) {
        bool is_dull = local->object == thread->object || shown >= MOST_LOCALS ||
                       (is_platform && local->retained < NOTABLE_BYTES);
        if (is_dull && !view->in_full) continue;
        DOC_TREE_ROW(
            table, 1, doc_bytes(local->retained), view_address(view->query->heap, local->object),
            doc_name(readable_summary(view->query, local->object, view->options.show_values, &view->arena)));
        shown++;
    }
}

static void add_gap(View *view, DocNode *table, uint32_t *skipped) {
    if (*skipped)
        DOC_TREE_ROW(table, 0, doc_blank(), doc_blank(),
                     doc_name(arena_format(&view->arena, "… %s more", text_count(*skipped).text)));
    *skipped = 0;
}

static void add_stack(View *view, DocNode *item, uint32_t index) {
    const Thread *thread = &view->stacks->threads.items[index];
    DocNode *list = doc_list(item, "frames", NULL);
    DocNode *table = DOC_TABLE(item, NULL, thread->frame_count ? "" : NULL, {NULL, "Retained"},
                               {NULL, "Address"}, {NULL, "Frame or local"});
    doc_keep_order(table);
    uint32_t skipped = 0, notable = 0;
    // Locals that belong to no frame come last.
    for (uint32_t depth = 0; depth <= thread->frame_count; depth++) {
        const Frame *frame = stacks_frame(view->stacks, index, depth);
        HeldObjects locals = thread_frame_locals(view->query->heap, index, frame ? depth : NO_FRAME,
                                                 WHOLE_ANSWER, &view->arena);
        if (frame || locals.count > 0) {
            add_frame_for_scripts(view, list, frame, locals);
            if (view->in_full || depth < MOST_FRAMES || !frame ||
                (frame->retained >= NOTABLE_BYTES && notable++ < MOST_NOTABLE_FRAMES)) {
                add_gap(view, table, &skipped);
                add_frame_for_people(view, table, thread, frame, locals);
            } else {
                skipped++;
            }
        }
    }
    add_gap(view, table, &skipped);
}

static void add_thread_locals(View *view, DocNode *item, uint32_t thread) {
    Query *query = view->query;
    const Heap *heap = query->heap;
    HeldObjects values = thread_local_values(
        query, thread, view->in_full ? WHOLE_ANSWER : (Page){0, MOST_THREAD_LOCALS}, &view->arena);
    doc_field(item, "thread_local_count", NULL, doc_count(values.total));
    DocNode *table = DOC_TABLE(item, "thread_locals", values.count ? "" : NULL, {"retained", "Retained"},
                               {"address", "Address"}, {"field", NULL}, {NULL, "ThreadLocal"},
                               {"class", NULL}, {NULL, "Value"});
    for (const HeldObject *value = values.items; value < values.items + values.count; value++)
        DOC_ROW(table, doc_bytes(value->retained), view_address(heap, value->object), doc_name(value->field),
                doc_name(name_simple_member(value->field)), doc_name(heap_class(heap, value->object)->name),
                doc_name(readable_summary(query, value->object, view->options.show_values, &view->arena)));
    view_rest(item, values.count, values.total, "ThreadLocals");
}

static void add_work(View *view, DocNode *item, uint32_t group) {
    DocNode *list = doc_list(item, "serving", NULL);
    uint64_t serving = 0, most = view->in_full ? UINT64_MAX : MOST_SERVING;
    for (size_t i = 0; i < view->found->threads.count; i++) {
        const GroupedThread *member = &view->found->threads.items[i];
        const ThreadWork *work = &view->work[i];
        if (member->group != group || work->count == 0 || serving++ >= most) continue;
        const char *name = view->stacks->threads.items[member->thread].name;
        DocNode *lines = doc_lines(item, NULL, "Serving");
        if (view->found->groups.items[group].count > 1) doc_label(lines, "\"%s\" is serving", name);
        for (const Work *each = work->items; each < work->items + work->count; each++) {
            DocNode *row = doc_item(list, TONE_PLAIN, "%s", "");
            doc_field(row, "thread", NULL, doc_text(name));
            doc_field(row, "kind", NULL, doc_text(WORK_NAMES[each->kind]));
            doc_field(row, "text", NULL, doc_text(each->text));
            doc_field(row, "address", NULL, view_address(view->query->heap, each->object));
            doc_line(lines, "%s", each->text);
        }
    }
    view_rest(item, most, serving, "threads that are serving");
}

static void add_group(View *view, DocNode *list, uint32_t place) {
    const StackGroup *group = &view->found->groups.items[place];
    const Thread *thread = &view->stacks->threads.items[group->largest];
    const char *who = group->count == 1
                          ? ""
                          : arena_format(&view->arena, "%s threads like ", text_count(group->count).text);
    DocNode *item =
        doc_item(list, thread->ran_out_of_memory ? TONE_BAD : TONE_PLAIN, "%s\"%s\": %s%s%s%s%s", who,
                 thread->name, text_bytes(group->retained).text, *thread->state ? ", " : "", thread->state,
                 thread->is_virtual  ? ", virtual"
                 : thread->is_daemon ? ", daemon"
                                     : "",
                 thread->ran_out_of_memory ? ", ran out of memory"
                 : group->is_working       ? ""
                                           : ", idle");
    if (group->retained < summary_bytes(&view->query->heap->summary) / NOTABLE_PARTS) doc_minor(item);
    doc_field(item, "count", NULL, doc_count(group->count));
    doc_field(item, "retained", NULL, doc_bytes(group->retained));
    doc_field(item, "name", NULL, doc_text(thread->name));
    doc_field(item, "address", NULL, doc_address(thread->address));
    doc_field(item, "working", NULL, doc_boolean(group->is_working));
    if (view->options.show_values) add_work(view, item, place);
    add_stack(view, item, group->largest);
    add_thread_locals(view, item, group->largest);
}

static void add_totals(DocNode *parent, const StackGroups *found) {
    doc_field(parent, "count", "Threads", doc_count(found->threads.total));
    doc_field(parent, "virtual_count", found->virtual_count ? "Of those, virtual" : NULL,
              doc_count(found->virtual_count));
    doc_field(parent, "working_count", "Working", doc_count(found->working_count));
    doc_field(parent, "group_count", found->groups.total < found->threads.total ? "Different stacks" : NULL,
              doc_count(found->groups.total));
    doc_field(parent, "retained", "Retained", doc_bytes(found->retained));
    doc_field(parent, "idle_retained", "Of that, by idle threads", doc_bytes(found->idle_retained));
}

size_t view_threads(DocNode *parent, Query *query, const char *pattern, ViewOptions options) {
    View view = {
        query, threads_stacks(query->heap), options, pattern || options.top == UINT64_MAX, NULL, NULL, {0}};
    StackGroups found =
        stack_groups_find(query->heap, pattern, WHOLE_ANSWER, (Page){0, options.top}, &view.arena);
    view.found = &found;
    view.work = arena_new(&view.arena, found.threads.count, sizeof *view.work);
    add_totals(parent, &found);
    DocNode *table = DOC_TABLE(parent, "threads", NULL, {"name", ""}, {"address", ""}, {"state", ""},
                               {"daemon", ""}, {"virtual", ""}, {"ran_out_of_memory", ""}, {"retained", ""},
                               {"group", ""}, {"working", ""}, {"serving", ""});
    for (size_t i = 0; i < found.threads.count; i++) {
        const GroupedThread *member = &found.threads.items[i];
        const Thread *thread = &view.stacks->threads.items[member->thread];
        if (options.show_values && member->is_working && !query_is_cancelled(query))
            view.work[i] = thread_work(query, member->thread, &view.arena);
        DOC_ROW(table, doc_text(thread->name), doc_address(thread->address),
                doc_text(*thread->state ? thread->state : NULL), doc_boolean(thread->is_daemon),
                doc_boolean(thread->is_virtual), doc_boolean(thread->ran_out_of_memory),
                doc_bytes(member->retained), doc_count(member->group), doc_boolean(member->is_working),
                doc_text(view.work[i].count ? view.work[i].items[0].text : NULL));
    }
    DocNode *list = doc_list(parent, "groups", "");
    for (uint32_t i = 0; i < found.groups.count; i++) add_group(&view, list, i);
    view_rest(parent, found.groups.count, found.groups.total, pattern ? "threads" : "stacks");
    arena_destroy(&view.arena);
    return found.threads.total;
}
