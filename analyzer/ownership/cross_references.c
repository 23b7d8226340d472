#include "analyzer/ownership/cross_references.h"

#include "base/bits.h"

enum {
    HUB_FIELDS = 16,
    // A field of parts may have a few constants, such as one for "none", that many objects share.
    MOST_SHARED = 16,
    TARGETS_PER_SHARED = 10,
    LOOKAHEAD = 16,
};

struct TargetUse {
    uint8_t references : 2; // by the field at hand; 2 stands for any more
    uint8_t fields : 6;     // that refer to it, up to HUB_FIELDS
};

typedef struct {
    uint32_t owner;
    const Reference *first, *end;
    uint64_t charged, targets, shared_targets;
} FieldUse;

CrossJudge cross_judge_create(const Heap *heap, const OwnerList *list) {
    return (CrossJudge){heap, list,
                        .result.hubs = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
                        .uses = pages_new(heap->object_count, sizeof(struct TargetUse))};
}

bool cross_judge_is_many_to_one(CrossJudge *judge, const References *references) {
    const Reference *at = references->items, *end = at + references->count;
    uint64_t shared = 0;
    for (; at < end && shared <= MOST_SHARED; at++) {
        if (end - at > LOOKAHEAD) __builtin_prefetch(&judge->uses[at[LOOKAHEAD].target], 1);
        struct TargetUse *use = &judge->uses[at->target];
        if (use->references < 2) shared += ++use->references == 2;
    }
    while (at > references->items) judge->uses[(--at)->target].references = 0;
    return shared > MOST_SHARED;
}

static bool is_charged_to_field(const CrossJudge *judge, ObjectIndex object, uint32_t owner) {
    const Heap *heap = judge->heap;
    Label label = (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object);
    ObjectIndex holder = label < SLOT_FIRST ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, object);
    return holder != NO_OBJECT &&
           owner_list_of_slot(judge->list, heap, holder, heap_class_index(heap, holder),
                              label == LABEL_FAR ? heap_holder_slot(heap, object) : label) == owner;
}

static void note_if_service(CrossJudge *judge, ObjectIndex object) {
    const OwningClass *owning = owner_list_class_of(judge->list, judge->heap, object);
    if (owning->origin != ORIGIN_PLATFORM && !owning->is_boundary &&
        heap_class(judge->heap, object)->totals.instances <= FEW_INSTANCES &&
        map_add(&judge->is_service, object, 1) == 1)
        ARRAY_PUSH(&judge->result.services, object);
}

static void count_uses(CrossJudge *judge, FieldUse *field) {
    for (const Reference *reference = field->first; reference < field->end; reference++) {
        ObjectIndex target = reference->target;
        struct TargetUse *use = &judge->uses[target];
        if (use->references == 0) {
            field->targets++;
            if (use->fields < HUB_FIELDS && ++use->fields == HUB_FIELDS) bits_add(judge->result.hubs, target);
            use->references = 1;
            if (field->charged == 0 || !is_charged_to_field(judge, target, field->owner)) continue;
            note_if_service(judge, target);
        } else if (use->references == 2) {
            continue;
        } else if (heap_get(judge->heap, COLUMN_HOLDER_LABEL, target) == SLOT_LOCAL) {
            note_if_service(judge, target);
        }
        use->references = 2;
        field->shared_targets++;
    }
}

// A receipt's product is a member of the catalog, and no part of the receipt even if it was sold only once.
// A member is a part only if most of the field's targets are its own, or all of that class are its targets.
static bool is_part(const CrossJudge *judge, const FieldUse *field, ObjectIndex target) {
    const Heap *heap = judge->heap;
    if (judge->uses[target].references != 1 || owner_list_class_of(judge->list, heap, target)->is_boundary)
        return false;
    uint64_t all = field->charged + field->targets;
    if (field->charged >= field->targets ||
        (field->shared_targets == 0 && all > 1 && all == heap_class(heap, target)->totals.instances))
        return true;
    ObjectIndex holder = heap_above(heap, COLUMN_HOLDER, target);
    return holder == NO_OBJECT || !owner_list_class_of(judge->list, heap, holder)->is_container;
}

void cross_judge_field(CrossJudge *judge, uint32_t owner, const References *references, uint64_t charged) {
    if (references->count == 0 || cross_judge_is_many_to_one(judge, references)) return;
    FieldUse field = {owner, references->items, references->items + references->count, .charged = charged};
    count_uses(judge, &field);
    // What a lambda or an inner class has captured was there before it.
    bool has_parts = link_is_in_source(judge->list->links.items[owner]) &&
                     field.shared_targets <= MOST_SHARED &&
                     field.shared_targets * TARGETS_PER_SHARED <= charged + field.targets;
    for (const Reference *reference = field.first; reference < field.end; reference++) {
        if (has_parts && is_part(judge, &field, reference->target))
            LONG_ARRAY_PUSH(&judge->result.parts, *reference);
        judge->uses[reference->target].references = 0;
    }
}

CrossReferences cross_judge_finish(CrossJudge *judge) {
    CrossReferences *result = &judge->result;
    size_t kept = 0;
    for (size_t i = 0; i < result->parts.count; i++)
        if (!bits_has(result->hubs, result->parts.items[i].target))
            result->parts.items[kept++] = result->parts.items[i];
    result->parts.count = kept;
    map_destroy(&judge->is_service);
    pages_free(judge->uses);
    return *result;
}

void cross_references_destroy(CrossReferences *crossing) {
    pages_free(crossing->parts.items);
    pages_free(crossing->hubs);
    free(crossing->services.items);
}
