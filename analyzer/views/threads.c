#include "analyzer/views/threads.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "analyzer/views/readable.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

// Unless a thread is shown in full, people see this much of it.
enum {
    MOST_FRAMES = 24,
    MOST_LOCALS = 3,
    MOST_THREAD_LOCALS = 10,
    NOTABLE_BYTES = 16 * 1024,
    NOTABLE_PARTS = 100, // of the heap
    MOST_NOTABLE_FRAMES = 24
};

typedef struct {
    uint32_t thread;
    uint64_t retained;
    uint32_t group;
} Member;

typedef struct {
    uint32_t example; // the thread that retains most
    uint32_t count, number;
    uint64_t retained;
    bool ran_out_of_memory;
} Group;

typedef struct {
    ObjectIndex object;
    uint64_t retained;
    const char *name;
} Held;

typedef ARRAY(Held) Helds;

typedef struct {
    Heap *heap;
    const Stacks *stacks;
    ViewOptions options;
    bool in_full;
    Arena arena;
} View;

static int compare_members(const void *left_item, const void *right_item) {
    const Member *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->thread, right->thread);
}

static int compare_groups(const void *left_item, const void *right_item) {
    const Group *left = left_item, *right = right_item;
    if (left->ran_out_of_memory != right->ran_out_of_memory)
        return right->ran_out_of_memory - left->ran_out_of_memory;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->number, right->number);
}

static int compare_held(const void *left_item, const void *right_item) {
    const Held *left = left_item, *right = right_item;
    return left->retained != right->retained ? COMPARE(right->retained, left->retained)
                                             : COMPARE(left->object, right->object);
}

static uint64_t stack_key(const Stacks *stacks, uint32_t index) {
    const Thread *thread = &stacks->threads.items[index];
    uint64_t key = map_text_key(thread->state) + thread->is_virtual;
    // Without a stack, as on Android, only a name that differs in its numbers says that two are alike.
    for (const char *letter = thread->name; thread->frame_count == 0 && *letter; letter++)
        if (*letter < '0' || *letter > '9') key = key * 0x9E3779B97F4A7C15U + (uint8_t)*letter;
    for (uint32_t depth = 0; depth < thread->frame_count; depth++) {
        const Frame *frame = stacks_frame(stacks, index, depth);
        // Each lambda's class has a name of its own, and the next frame tells them apart.
        uint64_t place = strstr(frame->class_name, "$$Lambda")
                             ? 0
                             : map_text_key(frame->class_name) + (uint32_t)frame->line;
        key = (key * 0x9E3779B97F4A7C15U + place) * 0x9E3779B97F4A7C15U + map_text_key(frame->method);
    }
    return key;
}

static bool matches(const Thread *thread, const char *pattern) {
    return strcmp(pattern, thread->name) == 0 || fnmatch(pattern, thread->name, 0) == 0 ||
           strcasecmp(pattern, text_address(thread->address).text) == 0;
}

// Sorted. `next` moves on to the locals of the next frame.
static Helds take_locals(View *view, const Thread *thread, uint32_t depth, uint32_t *next) {
    Helds locals = {0};
    for (; *next < thread->local_count; ++*next) {
        const Local *local = &view->stacks->locals.items[thread->first_local + *next];
        if (local->depth > depth) break;
        ARRAY_PUSH(&locals,
                   (Held){local->object, heap_get(view->heap, COLUMN_RETAINED, local->object), NULL});
    }
    ARRAY_SORT(&locals, compare_held);
    return locals;
}

static void add_frame_for_scripts(View *view, DocNode *list, const Frame *frame, Helds locals) {
    DocNode *item = doc_item(list, TONE_PLAIN, "%s", "");
    doc_field(item, "frame", NULL, doc_name(frame ? frame_text(view->heap, frame, &view->arena) : NULL));
    doc_field(item, "retained", NULL, frame ? doc_bytes(frame->retained) : doc_null());
    DocNode *table = DOC_TABLE(item, "locals", NULL, {"address", ""}, {"class", ""}, {"retained", ""});
    for (const Held *local = locals.items; local < locals.items + locals.count; local++)
        DOC_ROW(table, view_address(view->heap, local->object),
                doc_name(heap_class(view->heap, local->object)->name), doc_bytes(local->retained));
}

// The small locals of the JDK's own frames say little.
static void add_frame_for_people(View *view, DocNode *table, const Thread *thread, const Frame *frame,
                                 Helds locals) {
    bool is_platform = !frame || heap_origin(view->heap, frame->class_name) == ORIGIN_PLATFORM;
    DOC_TREE_ROW(table, 0, frame && frame->retained ? doc_bytes(frame->retained) : doc_blank(), doc_blank(),
                 doc_name(frame ? frame_text(view->heap, frame, &view->arena) : "(native code)"));
    size_t shown = 0;
    for (const Held *local = locals.items; local < locals.items + locals.count; local++) {
        bool is_dull = local->object == thread->object || shown >= MOST_LOCALS ||
                       (is_platform && local->retained < NOTABLE_BYTES);
        if (is_dull && !view->in_full) continue;
        DOC_TREE_ROW(
            table, 1, doc_bytes(local->retained), view_address(view->heap, local->object),
            doc_name(readable_summary(view->heap, local->object, view->options.show_values, &view->arena)));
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
    uint32_t next = 0, skipped = 0, notable = 0;
    // Locals that belong to no frame come last.
    for (uint32_t depth = 0; depth <= thread->frame_count; depth++) {
        const Frame *frame = stacks_frame(view->stacks, index, depth);
        Helds locals = take_locals(view, thread, frame ? depth : NO_FRAME, &next);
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
        free(locals.items);
    }
    add_gap(view, table, &skipped);
}

static void add_thread_locals(View *view, DocNode *item, const Thread *thread) {
    static const FieldSet MAPS[] = {FIELD_THREAD_LOCALS, FIELD_INHERITABLE_THREAD_LOCALS};
    Heap *heap = view->heap;
    Helds values = {0};
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        ObjectIndex map = heap_reference(heap, thread->object, MAPS[i]);
        Entries entries = map == NO_OBJECT ? (Entries){0} : collection_entries(heap, map, UINT64_MAX);
        for (const Entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
            if (entry->value == NO_OBJECT) continue;
            const char *name =
                link_of_edge(heap, entry->node, SLOT_FIRST, entry->value, ROLE_VALUE, map, &view->arena).name;
            if (!*name) name = entry->key == NO_OBJECT ? "(collected)" : "(in no field)";
            ARRAY_PUSH(&values, (Held){entry->value, heap_get(heap, COLUMN_RETAINED, entry->value), name});
        }
        free(entries.items);
    }
    ARRAY_SORT(&values, compare_held);
    size_t shown = view->in_full ? values.count : MIN(values.count, MOST_THREAD_LOCALS);
    doc_field(item, "thread_local_count", NULL, doc_count(values.count));
    DocNode *table =
        DOC_TABLE(item, "thread_locals", shown ? "" : NULL, {"retained", "Retained"}, {"address", "Address"},
                  {"field", NULL}, {NULL, "ThreadLocal"}, {"class", NULL}, {NULL, "Value"});
    for (const Held *value = values.items; value < values.items + shown; value++)
        DOC_ROW(table, doc_bytes(value->retained), view_address(heap, value->object), doc_name(value->name),
                doc_name(name_simple_member(value->name)), doc_name(heap_class(heap, value->object)->name),
                doc_name(readable_summary(heap, value->object, view->options.show_values, &view->arena)));
    view_rest(item, shown, values.count, "ThreadLocals");
    free(values.items);
}

static void add_group(View *view, DocNode *list, const Group *group) {
    const Thread *thread = &view->stacks->threads.items[group->example];
    const char *who = group->count == 1
                          ? ""
                          : arena_format(&view->arena, "%s threads like ", text_count(group->count).text);
    DocNode *item =
        doc_item(list, group->ran_out_of_memory ? TONE_BAD : TONE_PLAIN, "%s\"%s\": %s%s%s%s%s", who,
                 thread->name, text_bytes(group->retained).text, *thread->state ? ", " : "", thread->state,
                 thread->is_virtual  ? ", virtual"
                 : thread->is_daemon ? ", daemon"
                                     : "",
                 group->ran_out_of_memory ? ", ran out of memory" : "");
    if (group->retained < summary_bytes(&view->heap->summary) / NOTABLE_PARTS) doc_minor(item);
    doc_field(item, "count", NULL, doc_count(group->count));
    doc_field(item, "retained", NULL, doc_bytes(group->retained));
    doc_field(item, "name", NULL, doc_text(thread->name));
    doc_field(item, "address", NULL, doc_address(thread->address));
    add_stack(view, item, group->example);
    add_thread_locals(view, item, thread);
}

static void add_totals(View *view, DocNode *parent, const Member *members, size_t count, size_t group_count) {
    uint64_t virtual_count = 0, retained = 0;
    for (size_t i = 0; i < count; i++) {
        virtual_count += view->stacks->threads.items[members[i].thread].is_virtual;
        retained += members[i].retained;
    }
    doc_field(parent, "count", "Threads", doc_count(count));
    doc_field(parent, "virtual_count", virtual_count ? "Of those, virtual" : NULL, doc_count(virtual_count));
    doc_field(parent, "group_count", group_count < count ? "Different stacks" : NULL, doc_count(group_count));
    doc_field(parent, "retained", "Retained", doc_bytes(retained));
}

size_t view_threads(DocNode *parent, Heap *heap, const char *pattern, ViewOptions options) {
    View view = {heap, threads_stacks(heap), options, pattern || options.top == UINT64_MAX, {0}};
    const Thread *threads = view.stacks->threads.items;
    ARRAY(Member) members = {0};
    for (uint32_t i = 0; i < view.stacks->threads.count; i++)
        if (!pattern || matches(&threads[i], pattern))
            ARRAY_PUSH(&members, (Member){i, heap_get(heap, COLUMN_RETAINED, threads[i].object), 0});
    ARRAY_SORT(&members, compare_members);

    ARRAY(Group) groups = {0};
    Map places = {0};
    for (Member *member = members.items; member < members.items + members.count; member++) {
        member->group = (uint32_t)map_put_first(
            &places, pattern ? member->thread : stack_key(view.stacks, member->thread), groups.count);
        if (member->group == groups.count)
            ARRAY_PUSH(&groups, (Group){.example = member->thread, .number = member->group});
        Group *group = &groups.items[member->group];
        group->count++;
        group->retained += member->retained;
        group->ran_out_of_memory |= threads[member->thread].ran_out_of_memory;
    }
    ARRAY_SORT(&groups, compare_groups);
    uint32_t *ranks = arena_new(&view.arena, groups.count, sizeof *ranks);
    for (uint32_t i = 0; i < groups.count; i++) ranks[groups.items[i].number] = i;

    add_totals(&view, parent, members.items, members.count, groups.count);
    DocNode *table =
        DOC_TABLE(parent, "threads", NULL, {"name", ""}, {"address", ""}, {"state", ""}, {"daemon", ""},
                  {"virtual", ""}, {"ran_out_of_memory", ""}, {"retained", ""}, {"group", ""});
    for (const Member *member = members.items; member < members.items + members.count; member++) {
        const Thread *thread = &threads[member->thread];
        DOC_ROW(table, doc_text(thread->name), doc_address(thread->address),
                doc_text(*thread->state ? thread->state : NULL), doc_boolean(thread->is_daemon),
                doc_boolean(thread->is_virtual), doc_boolean(thread->ran_out_of_memory),
                doc_bytes(member->retained), doc_count(ranks[member->group]));
    }
    DocNode *list = doc_list(parent, "groups", "");
    for (size_t i = 0; i < MIN(groups.count, options.top); i++) add_group(&view, list, &groups.items[i]);
    view_rest(parent, options.top, groups.count, pattern ? "threads" : "stacks");
    free(groups.items);
    free(members.items);
    map_destroy(&places);
    arena_destroy(&view.arena);
    return members.count;
}
