#include "vm/classfile/flow.h"

#include "base/bits.h"

Worklist worklist_create(const Bytecode *code) {
    unsigned words = (unsigned)bits_words(code->length);
    return (Worklist){.bits = memory_new(words, sizeof(uint64_t)), .words = words};
}

void worklist_add(Worklist *list, unsigned bci) {
    list->count += !bits_has(list->bits, bci);
    bits_add(list->bits, bci);
}

unsigned worklist_take(Worklist *list) {
    unsigned word = list->position / 64;
    uint64_t ahead = list->bits[word] & UINT64_MAX << list->position % 64;
    while (!ahead) ahead = list->bits[word = (word + 1) % list->words];
    unsigned bit = (unsigned)__builtin_ctzll(ahead);
    list->bits[word] &= ~((uint64_t)1 << bit);
    list->count--;
    return list->position = word * 64 + bit;
}

void worklist_destroy(Worklist *list) {
    free(list->bits);
}

static void list_at(Coverage *coverage, unsigned node, uint16_t handler) {
    ARRAY_PUSH(&coverage->links, (CoverageLink){coverage->first_links[node], handler});
    coverage->first_links[node] = (uint32_t)coverage->links.count - 1;
}

// The leaf of an instruction is node `length + bci`, and the parent of a node is at half its number.
Coverage coverage_create(const Bytecode *code) {
    Coverage coverage = {.code = code};
    if (!code->handler_count) return coverage;
    coverage.first_links = memory_new(2 * (size_t)code->length, sizeof(uint32_t));
    ARRAY_PUSH(&coverage.links, (CoverageLink){0});
    for (uint16_t i = 0; i < code->handler_count; i++) {
        Handler handler = bytecode_handler(code, i);
        for (unsigned start = code->length + handler.start, end = code->length + handler.end; start < end;
             start /= 2, end /= 2) {
            if (start % 2) list_at(&coverage, start++, i);
            if (end % 2) list_at(&coverage, --end, i);
        }
    }
    return coverage;
}

size_t coverage_find(Coverage *coverage, unsigned bci) {
    coverage->found.count = 0;
    for (unsigned node = coverage->first_links ? coverage->code->length + bci : 0; node; node /= 2)
        for (uint32_t link = coverage->first_links[node]; link; link = coverage->links.items[link].next)
            ARRAY_PUSH(&coverage->found,
                       bytecode_handler(coverage->code, coverage->links.items[link].handler));
    return coverage->found.count;
}

void coverage_destroy(Coverage *coverage) {
    free(coverage->first_links);
    free(coverage->links.items);
    free(coverage->found.items);
}
