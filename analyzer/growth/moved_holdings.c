#include "analyzer/growth/moved_holdings.h"

#include "analyzer/growth/matching.h"

typedef struct {
    uint64_t key, bytes;
    uint64_t left; // of the bytes, those that are in no move yet
    uint32_t holding;
} Part;

typedef ARRAY(Part) Parts;

// Whether its chain starts at a thread and goes on with a link of that kind.
static bool leaves_thread_by(const Holdings *holdings, uint32_t index, LinkKind kind) {
    const Holding *step = &holdings->items[index];
    while (holdings->items[step->parent].parent) step = &holdings->items[step->parent];
    return step->link.kind == kind && step->parent && holdings->items[step->parent].link.kind == LINK_THREAD;
}

static int compare_parts(const void *left_item, const void *right_item) {
    const Part *left = left_item, *right = right_item;
    if (left->key != right->key) return COMPARE(left->key, right->key);
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->holding, right->holding);
}

// Those that are alike stand together, the largest first.
static Parts parts_of(const Holdings *holdings, const bool *is_paired, LinkKind kind) {
    Parts parts = {0};
    for (uint32_t i = 1; i < holdings->count; i++) {
        const Holding *holding = &holdings->items[i];
        uint64_t bytes = holding->own[MEASURE_BYTES];
        if (is_paired[i] || bytes == 0 || !leaves_thread_by(holdings, i, kind)) continue;
        uint64_t key = map_mix(map_text_key(holding->link.name), map_text_key(holding->class_name));
        key = map_mix(key, map_text_key(holdings->items[holding->parent].class_name));
        ARRAY_PUSH(&parts, (Part){key, bytes, bytes, i});
    }
    ARRAY_SORT(&parts, compare_parts);
    return parts;
}

// Like threads shared one holding, which may now be several. Those that fit into it are taken to be
// unchanged, and what is left of it goes to the others.
static void share_out(Part *from, const Part *from_end, Part *first, const Part *end, Moves *moves) {
    uint64_t left = 0;
    for (const Part *part = from; part < from_end; part++) left += part->left;
    for (int round = 0; round < 2; round++) {
        for (Part *to = first; to < end; to++) {
            if (round == 0 && to->left > left) continue;
            while (to->left > 0 && from < from_end) {
                uint64_t bytes = MIN(from->left, to->left);
                ARRAY_PUSH(moves, (Move){from->holding, to->holding, (double)bytes / (double)from->bytes});
                left -= bytes;
                to->left -= bytes;
                from->left -= bytes;
                if (from->left == 0) from++;
            }
        }
    }
}

static size_t end_of_key(const Parts *parts, size_t at, uint64_t key) {
    while (at < parts->count && parts->items[at].key <= key) at++;
    return at;
}

Moves moved_holdings_find(const Holdings *earlier, const Holdings *later, const uint32_t *earlier_of) {
    bool *was_paired = memory_new(earlier->count, sizeof *was_paired),
         *is_paired = memory_new(later->count, sizeof *is_paired);
    for (uint32_t i = 0; i < later->count; i++)
        if (earlier_of[i] != NO_HOLDING) is_paired[i] = was_paired[earlier_of[i]] = true;
    Parts from = parts_of(earlier, was_paired, LINK_FIELD), to = parts_of(later, is_paired, LINK_LOCAL);
    Moves moves = {0};
    for (uint32_t i = 1; i < later->count; i++)
        if (is_paired[i] && leaves_thread_by(later, i, LINK_LOCAL) &&
            leaves_thread_by(earlier, earlier_of[i], LINK_FIELD))
            ARRAY_PUSH(&moves, (Move){earlier_of[i], i, 0});
    for (size_t i = 0, k = 0; i < from.count && k < to.count;) {
        uint64_t key = MIN(from.items[i].key, to.items[k].key);
        size_t from_end = end_of_key(&from, i, key), to_end = end_of_key(&to, k, key);
        share_out(from.items + i, from.items + from_end, to.items + k, to.items + to_end, &moves);
        i = from_end;
        k = to_end;
    }
    free(from.items);
    free(to.items);
    free(is_paired);
    free(was_paired);
    return moves;
}
