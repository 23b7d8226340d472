#include "analyzer/ownership/cross_references.h"

#include "base/bits.h"

enum {
    HUB_FIELDS = 16,
    // One target in so many may be shared, since a field of parts often has a constant for "none".
    TARGETS_PER_SHARED = 10,
};

typedef struct {
    Heap *heap;
    const OwnerList *list;
    CrossReferences result;
    uint8_t *field_counts; // by object: how many fields refer to it, up to HUB_FIELDS
    uint8_t *uses;         // by object: 1 or 2 for one or more references by the field at hand, else 0
    Map is_service;
} Judgement;

typedef struct {
    uint32_t owner;
    const Reference *first, *end;
    uint64_t charged, targets, shared_targets;
} FieldUse;

// A counting sort. `firsts` gets where each field's references start, and where the last one's end.
static Reference *sort_by_field(const CrossReferenceList *found, uint64_t *firsts, size_t owner_count) {
    Reference *sorted = pages_new(found->count, sizeof *sorted);
    for (size_t i = 0; i < found->count; i++) firsts[found->items[i].owner]++;
    for (size_t owner = 1; owner <= owner_count; owner++) firsts[owner] += firsts[owner - 1];
    for (size_t i = found->count; i-- > 0;)
        sorted[--firsts[found->items[i].owner]] = found->items[i].reference;
    return sorted;
}

static bool is_charged_to_field(const Judgement *judgement, ObjectIndex object, uint32_t owner) {
    Heap *heap = judgement->heap;
    Label label = (Label)heap_get(heap, COLUMN_HOLDER_LABEL, object);
    ObjectIndex holder = label < SLOT_FIRST ? NO_OBJECT : heap_above(heap, COLUMN_HOLDER, object);
    return holder != NO_OBJECT &&
           owner_list_of_slot(judgement->list, heap, holder, heap_class_index(heap, holder),
                              label == LABEL_FAR ? heap_holder_slot(heap, object) : label) == owner;
}

static void note_if_service(Judgement *judgement, ObjectIndex object) {
    const OwningClass *owning = owner_list_class_of(judgement->list, judgement->heap, object);
    if (owning->origin != ORIGIN_PLATFORM && !owning->is_boundary &&
        heap_class(judgement->heap, object)->totals.instances <= FEW_INSTANCES &&
        map_add(&judgement->is_service, object, 1) == 1)
        ARRAY_PUSH(&judgement->result.services, object);
}

static void count_uses(Judgement *judgement, FieldUse *use) {
    for (const Reference *reference = use->first; reference < use->end; reference++) {
        ObjectIndex target = reference->target;
        uint8_t *uses = &judgement->uses[target], *fields = &judgement->field_counts[target];
        if (*uses == 0) {
            use->targets++;
            if (*fields < HUB_FIELDS && ++*fields == HUB_FIELDS) bits_add(judgement->result.hubs, target);
            *uses = 1;
            if (use->charged == 0 || !is_charged_to_field(judgement, target, use->owner)) continue;
            note_if_service(judgement, target);
        } else if (*uses == 2) {
            continue;
        } else if (heap_get(judgement->heap, COLUMN_HOLDER_LABEL, target) == SLOT_LOCAL) {
            note_if_service(judgement, target);
        }
        *uses = 2;
        use->shared_targets++;
    }
}

// A receipt's product is a member of the catalog, and no part of the receipt even if it was sold only once.
// A member is a part only if most of the field's targets are its own, or all of that class are its targets.
static bool is_part(const Judgement *judgement, const FieldUse *use, ObjectIndex target) {
    Heap *heap = judgement->heap;
    if (judgement->uses[target] != 1 || owner_list_class_of(judgement->list, heap, target)->is_boundary)
        return false;
    uint64_t all = use->charged + use->targets;
    if (use->charged >= use->targets ||
        (use->shared_targets == 0 && all > 1 && all == heap_class(heap, target)->totals.instances))
        return true;
    ObjectIndex holder = heap_above(heap, COLUMN_HOLDER, target);
    return holder == NO_OBJECT || !owner_list_class_of(judgement->list, heap, holder)->is_container;
}

static void judge_field(Judgement *judgement, FieldUse use) {
    count_uses(judgement, &use);
    // What a lambda or an inner class has captured was there before it.
    bool has_parts = link_is_in_source(judgement->list->links.items[use.owner]) &&
                     use.shared_targets * TARGETS_PER_SHARED <= use.charged + use.targets;
    for (const Reference *reference = use.first; reference < use.end; reference++) {
        if (has_parts && is_part(judgement, &use, reference->target))
            LONG_ARRAY_PUSH(&judgement->result.parts, *reference);
        judgement->uses[reference->target] = 0;
    }
}

static void drop_hubs_from_parts(CrossReferences *crossing) {
    size_t kept = 0;
    for (size_t i = 0; i < crossing->parts.count; i++)
        if (!bits_has(crossing->hubs, crossing->parts.items[i].target))
            crossing->parts.items[kept++] = crossing->parts.items[i];
    crossing->parts.count = kept;
}

CrossReferences cross_references_judge(Heap *heap, const OwnerList *list, CrossReferenceList *found,
                                       const uint64_t *charged) {
    uint64_t *firsts = memory_new(list->links.count + 1, sizeof *firsts);
    Reference *sorted = sort_by_field(found, firsts, list->links.count);
    pages_free(found->items);
    Judgement judgement = {
        heap, list, .result.hubs = pages_new(bits_words(heap->object_count), sizeof(uint64_t)),
        .field_counts = pages_new(heap->object_count, 1), .uses = pages_new(heap->object_count, 1)};
    for (uint32_t i = 0; i < list->links.count; i++)
        if (firsts[i] < firsts[i + 1])
            judge_field(&judgement,
                        (FieldUse){i, sorted + firsts[i], sorted + firsts[i + 1], .charged = charged[i]});
    drop_hubs_from_parts(&judgement.result);
    map_destroy(&judgement.is_service);
    pages_free(judgement.field_counts);
    pages_free(judgement.uses);
    pages_free(sorted);
    free(firsts);
    return judgement.result;
}

void cross_references_destroy(CrossReferences *crossing) {
    pages_free(crossing->parts.items);
    pages_free(crossing->hubs);
    free(crossing->services.items);
}
