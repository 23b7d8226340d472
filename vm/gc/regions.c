// The invariant of the remembered sets: a reference from one old region into another lies on a card that is
// dirty, or is in the set of the region that it points into.
#include "vm/gc/regions.h"

#include "vm/gc/cards.h"
#include "vm/gc/compact.h"
#include "vm/gc/mark.h"
#include "vm/runtime/options.h"

enum { SMALLEST_SHIFT = 20, TARGET_COUNT = 2048 };

Regions regions = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void reset_space(Region *region, size_t size) {
    region->space = space_new((char *)HEAP_START + (size_t)(region - regions.all) * regions.size, size, size);
}

void regions_create(void) {
    size_t wanted = vm_options.g1_region_size ? MIN(vm_options.g1_region_size, vm_options.max_heap / 2)
                                              : vm_options.max_heap / TARGET_COUNT;
    for (regions.shift = SMALLEST_SHIFT; wanted >> (regions.shift + 1);) regions.shift++;
    regions.size = (size_t)1 << regions.shift;
    regions.of_kind[REGION_FREE] = regions.count = vm_options.max_heap / regions.size;
    regions.all = memory_new(regions.count, sizeof(Region));
    FOR_EACH_REGION (region) reset_space(region->head = region, regions.size);
}

static unsigned flags_of(RegionKind kind) {
    return kind == REGION_FREE ? 0 : kind <= REGION_SURVIVOR ? CHUNK_YOUNG : CHUNK_OLD;
}

static void region_set_kind(Region *region, RegionKind kind) {
    if (regions.filling[region->kind] == region) regions.filling[region->kind] = NULL;
    regions.of_kind[region->kind]--;
    regions.of_kind[region->kind = kind]++;
    chunks_set(region->space.start, region->space.start + regions.size, flags_of(kind));
}

void region_condemn(Region *region) {
    if (regions.filling[region->kind] == region) regions.filling[region->kind] = NULL;
    chunks_set(region->space.start, region->space.limit, flags_of(region->kind) | CHUNK_CONDEMNED);
}

static void forget_remembered(Region *region) {
    map_destroy(&region->remembered);
    region->remembered = (Map){0};
}

void region_free(Region *region) {
    Space space = region->space;
    if (region->kind >= REGION_OLD) bitmap_clear(object_starts, space.start, space.top);
    cards_set(space.start, space.limit, false);
    space_clear(&space);
    forget_remembered(region);
    for (const Region *last = region_of(space.limit - 1); region <= last; region++) {
        region_set_kind(region, REGION_FREE);
        reset_space(region->head = region, regions.size);
    }
}

// The first of `count` free regions in a row, or NULL.
static Region *find_free(size_t count) {
    size_t run = 0;
    FOR_EACH_REGION (region) {
        run = region->kind == REGION_FREE ? run + 1 : 0;
        if (run == count) return region - (count - 1);
    }
    return NULL;
}

char *regions_allocate(RegionKind kind, size_t most, size_t size, size_t *buffer_size) {
    pthread_mutex_lock(&regions.lock);
    Region *region = regions.filling[kind];
    char *memory = region ? space_allocate(&region->space, region->space.end, size, buffer_size) : NULL;
    if (!memory && regions.of_kind[kind] < most && (region = find_free(1))) {
        region_set_kind(regions.filling[kind] = region, kind);
        region->live = regions.size;
        memory = space_allocate(&region->space, region->space.end, size, buffer_size);
    }
    pthread_mutex_unlock(&regions.lock);
    return memory;
}

char *regions_allocate_humongous(size_t size) {
    size_t count = round_up(size, regions.size) / regions.size;
    pthread_mutex_lock(&regions.lock);
    Region *head = find_free(count);
    for (size_t i = 0; head && i < count; i++) {
        region_set_kind(&head[i], i ? REGION_TAIL : REGION_HUMONGOUS);
        reset_space(&head[i], i ? 0 : count * regions.size);
        head[i].head = head;
    }
    char *object = head ? space_allocate(&head->space, head->space.end, size, NULL) : NULL;
    if (object) mark_new_old_object(object, true);
    pthread_mutex_unlock(&regions.lock);
    return object;
}

void regions_give_back(char *start, char *end) {
    space_give_back(&region_of(start)->space, start, end);
}

static void refine(Ref *slot, void *evacuation) {
    const Object *target = ref_decode(*slot);
    if (!target) return;
    Region *region = region_of(target);
    if (chunk_flags(target) & CHUNK_CONDEMNED)
        evacuation_remember(slot, evacuation);
    else if (region->kind == REGION_OLD && region != region_of(slot))
        map_put(&region->remembered, (uintptr_t)slot >> CARD_SHIFT, true);
}

static void scan_remembered(const Region *region, Evacuation *evacuation) {
    for (size_t i = 0; i < region->remembered.capacity; i++) {
        if (!region->remembered.entries[i].value_plus_one) continue;
        // The card's region may have been freed and used again since.
        char *card = (char *)(uintptr_t)(region->remembered.entries[i].key << CARD_SHIFT);
        const Space *source = &region_of(card)->head->space;
        if (chunk_flags(card) == CHUNK_OLD && card < source->top)
            cards_visit_range(source->start, card, MIN(card + CARD_SIZE, source->top), evacuation_remember,
                              evacuation);
    }
}

void regions_gather_remembered(Evacuation *evacuation) {
    FOR_EACH_REGION (region) {
        const Space *space = &region->space;
        if (region->kind != REGION_OLD && region->kind != REGION_HUMONGOUS) continue;
        if (region_is_condemned(region))
            scan_remembered(region, evacuation);
        else
            cards_visit_dirty(space->start, space->start, space->top, refine, evacuation);
    }
}

void regions_release_condemned(const Evacuation *evacuation) {
    for (size_t i = 0; i < evacuation->stranded.count; i++) {
        const Object *object = evacuation->stranded.items[i];
        Region *region = region_of(object);
        if (region_is_condemned(region)) {
            bitmap_clear(object_starts, region->space.start, region->space.top);
            region_set_kind(region, REGION_OLD);
            region->live = regions.size;
            cards_set(region->space.start, region->space.top, true);
        }
        mark_new_old_object(object, false);
    }
    FOR_EACH_REGION (region) {
        if (region_is_condemned(region)) region_free(region);
    }
}

void regions_compact(Collection *collection, bool clear_soft) {
    ARRAY(CompactedSpace) spaces = {0};
    FOR_EACH_REGION (region) {
        if (region->kind == REGION_TAIL) continue;
        if (region->kind != REGION_HUMONGOUS) region_set_kind(region, REGION_OLD);
        ARRAY_PUSH(&spaces,
                   (CompactedSpace){.space = &region->space, .pinned = region->kind == REGION_HUMONGOUS});
    }
    compact_heap(spaces.items, spaces.count, collection, clear_soft);
    free(spaces.items);
    // The next young collection builds the remembered sets anew from the cards.
    FOR_EACH_REGION (region) {
        if (region->kind == REGION_TAIL || region->kind == REGION_FREE) continue;
        forget_remembered(region);
        cards_set(region->space.start, region->space.top, true);
        if (region->space.top == region->space.start)
            region_free(region);
        else if (region->kind == REGION_OLD)
            regions.filling[REGION_OLD] = region;
    }
}
