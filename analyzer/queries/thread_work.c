#include "analyzer/queries/thread_work.h"

#include "analyzer/heap/conditions.h"
#include "analyzer/heap/contents.h"
#include "analyzer/heap/threads.h"

#include <string.h>

enum { LONGEST_TEXT = 2000 };

static bool applies(const Heap *heap, const KnownWork *known, const Local *local) {
    if (!heap_is(heap, local->object, known->classes)) return false;
    const Frame *frame = stacks_frame(threads_stacks(heap), local->thread, local->depth);
    return !known->frames || (frame && frame_is(heap, frame, known->frames));
}

bool thread_is_working(const Heap *heap, uint32_t thread) {
    const Stacks *stacks = threads_stacks(heap);
    const Thread *record = &stacks->threads.items[thread];
    if (record->ran_out_of_memory || (record->frame_count > 0 && !thread_is_idle(heap, thread))) return true;
    for (uint32_t i = 0; i < record->local_count; i++)
        for (size_t row = 0; row < heap->knowledge->work.count; row++)
            if (applies(heap, &heap->knowledge->work.items[row],
                        &stacks->locals.items[record->first_local + i]))
                return true;
    return false;
}

// Empty if there is none.
static const char *text_at(Query *query, ObjectIndex object, FieldPath path, Arena *arena) {
    PathEnd end = path_follow(query->heap, object, path);
    ObjectIndex target = heap_follow(query->heap, end.object, end.field);
    Span span = contents_find(query, target);
    const char *text = span.array == NO_OBJECT ? NULL : contents_text(query, target, LONGEST_TEXT, arena);
    return !text ? "" : span.count > LONGEST_TEXT ? arena_format(arena, "%s…", text) : text;
}

static const char *describe(Query *query, const KnownWork *known, ObjectIndex object, Arena *arena) {
    const char *label = text_at(query, object, known->label, arena),
               *text = text_at(query, object, known->text, arena),
               *parameters = text_at(query, object, known->query, arena);
    // A message may have no text, but a method alone is what a recycled request still has.
    if (!*text) return known->kind == WORK_MESSAGE ? label : "";
    const char *separator = known->kind == WORK_MESSAGE ? ": " : " ";
    return arena_format(arena, "%s%s%s%s%s", label, *label ? separator : "", text, *parameters ? "?" : "",
                        parameters);
}

static void add(ThreadWork *found, Work work) {
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->items[i].text, work.text) == 0) return;
    if (*work.text && found->count < MOST_WORK) found->items[found->count++] = work;
}

ThreadWork thread_work(Query *query, uint32_t thread, Arena *arena) {
    const Heap *heap = query->heap;
    const Stacks *stacks = threads_stacks(heap);
    const Thread *record = &stacks->threads.items[thread];
    ThreadWork found = {0};
    for (uint32_t i = record->local_count; i-- > 0 && found.count < MOST_WORK;) {
        const Local *local = &stacks->locals.items[record->first_local + i];
        for (size_t row = heap->knowledge->work.count; row-- > 0;) {
            const KnownWork *known = &heap->knowledge->work.items[row];
            if (!applies(heap, known, local)) continue;
            add(&found, (Work){known->kind, local->object, describe(query, known, local->object, arena)});
            break;
        }
    }
    return found;
}
