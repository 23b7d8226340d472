#include "vm/gc/cards.h"

#include "vm/gc/space.h"

// `first` is an object that starts at or before the range, or NULL. Returns the last object that was visited.
static char *visit_objects(char *first, char *start, char *end, SlotVisitor *visit, void *context) {
    char *last = first;
    FOR_EACH_IN_BITMAP (object, object_starts, first ? first : start, end) {
        const Ref *low = (const Ref *)start, *high = (const Ref *)end;
        trace_slots_between(object, low, high, visit, context);
        Ref *referent = referent_slot(object);
        if (object_class(object)->shape == SHAPE_REFERENCE && referent >= low && referent < high)
            visit(referent, context);
        last = (char *)object;
    }
    return last;
}

void cards_visit_range(const char *floor, char *start, char *end, SlotVisitor *visit, void *context) {
    visit_objects(bitmap_previous(object_starts, floor, start), start, end, visit, context);
}

static size_t card_count(const char *start, const char *end) {
    return round_up((size_t)(end - start), CARD_SIZE) / CARD_SIZE;
}

void cards_visit_dirty(const char *floor, char *start, char *end, SlotVisitor *visit, void *context) {
    uint8_t *cards = card_of(start), *cards_end = cards + card_count(start, end);
    char *object = NULL;
    for (uint8_t *card = cards; (card = memchr(card, 1, (size_t)(cards_end - card)));) {
        char *run = start + (card - cards) * CARD_SIZE;
        while (card < cards_end && *card) *card++ = 0;
        // Searching back from every card of a long array would take time as the square of its length.
        if (!object || object + object_size((Object *)object) <= run)
            object = bitmap_previous(object_starts, floor, run);
        object = visit_objects(object, run, MIN(start + (card - cards) * CARD_SIZE, end), visit, context);
    }
}

void cards_set(const char *start, const char *end, bool dirty) {
    memset(card_of(start), dirty, card_count(start, end));
}
