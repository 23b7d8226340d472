#include "analyzer/ownership/owner.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"
#include "base/text.h"

#include <string.h>

bool owner_is_inside_collection(const Heap *heap, Link link) {
    if (link.kind != LINK_FIELD || heap_origin(heap, link.name) != ORIGIN_LIBRARY) return false;
    const char *name = name_simple_member(link.name);
    const Names *endings = &heap->knowledge->words.items[WORDS_COLLECTION_ENDINGS];
    for (size_t i = 0, outer = strcspn(name, ".$"); i < endings->count; i++) {
        size_t length = strlen(endings->items[i]);
        if (length <= outer && memcmp(name + outer - length, endings->items[i], length) == 0) return true;
    }
    return false;
}

Claim owner_claim(const Heap *heap, Link link) {
    if (link_is_clearable(link)) return CLAIM_REFERENCE;
    if (!link_is_in_source(link)) return CLAIM_NONE;
    // A proxy or a mock has the name of your class, but no source.
    if (link.kind == LINK_FIELD && knowledge_has_generated_mark(heap->knowledge, link.name))
        return CLAIM_NONE;
    if (owner_is_inside_collection(heap, link)) return CLAIM_PLATFORM;
    Origin origin = heap_origin(heap, link.name);
    if (origin != ORIGIN_APPLICATION) return origin == ORIGIN_LIBRARY ? CLAIM_LIBRARY : CLAIM_PLATFORM;
    return link.kind == LINK_LOCAL && text_ends_with(link.name, ".main") ? CLAIM_MAIN : CLAIM_APPLICATION;
}

bool owner_excludes_class(const Heap *heap, ClassIndex klass) {
    return (collection_kind(heap, klass) != COLLECTION_NONE ||
            binding_is(&heap->binding, klass, CLASSES_STRING)) &&
           heap_origin(heap, heap->classes.items[klass].name) == ORIGIN_PLATFORM;
}

int owner_of_links(const Heap *heap, const Link *links, size_t count) {
    int owner = -1;
    Claim standing = CLAIM_NONE;
    for (size_t i = 0; i < count; i++)
        if (owner_step(&standing, owner_claim(heap, links[i]))) owner = (int)i;
    return owner;
}

const char *owner_of_thread(const Heap *heap, uint32_t thread, Arena *arena) {
    const Stacks *stacks = threads_stacks(heap);
    const Frame *frame = threads_telling_frame(heap, thread, 0);
    if (frame && heap_origin(heap, frame->class_name) != ORIGIN_PLATFORM)
        return frame_method(heap, frame, arena);
    // The top frames of all idle threads are alike, so the JDK's outermost frame that says more than "run"
    // names it.
    for (uint32_t depth = stacks->threads.items[thread].frame_count; depth-- > 0;) {
        frame = stacks_frame(stacks, thread, depth);
        if (strcmp(frame->method, "run") != 0 && strcmp(frame->method, "runWith") != 0)
            return frame_method(heap, frame, arena);
    }
    return heap_class(heap, stacks->threads.items[thread].object)->name;
}
