#include "analyzer/views/holders.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/search.h"
#include "analyzer/ownership/freed.h"
#include "base/bits.h"
#include "base/pages.h"

#include <string.h>

static const char *short_owner(const Holder *holder) {
    return holder->owner == holder->chain.steps[0].via ? holder->owner : name_simple_member(holder->owner);
}

void view_holders(DocNode *parent, const Heap *heap, Holders holders, uint64_t shown, const char *known) {
    Arena arena = {0};
    DocNode *list = doc_list(parent, "holders", NULL);
    const char *rest = NULL;
    for (const Holder *holder = holders.items; holder < holders.items + holders.count; holder++) {
        DocNode *item = doc_item(list, TONE_PLAIN, "%s", holder->owner);
        doc_field(item, "owner", NULL, doc_name(holder->owner));
        view_chain(item, "chain", NULL, heap, holder->chain);
        if (known && strcmp(known, holder->owner) == 0) continue;
        if (shown == 0) {
            rest = arena_format(&arena, "%s%s`%s`", rest ? rest : "", rest ? ", " : "", short_owner(holder));
            continue;
        }
        shown--;
        doc_paragraph(parent, NULL, "%s by `%s`:", known ? "Also held" : "Held", short_owner(holder));
        view_chain(parent, NULL, "", heap, holder->chain);
    }
    if (rest) doc_paragraph(parent, NULL, "Also held by %s; `--top 0` shows how.", rest);
    doc_field(parent, "holders_complete", NULL, doc_boolean(holders.is_complete));
    if (holders.count == MOST_HOLDERS)
        doc_paragraph(parent, NULL, "The search ends at %d holders, and there may be more.", MOST_HOLDERS);
    arena_destroy(&arena);
}

static void add_exclusions(DocNode *parent, const Cuts *cuts) {
    DocNode *lines = doc_lines(parent, "excluded", cuts->excluded_count ? "Taken to be null" : NULL);
    for (size_t i = 0; i < cuts->excluded_count; i++) doc_line(lines, "%s", cuts->excluded[i]);
}

static Holders find_holders(Cuts *cuts, Objects objects, size_t most, ViewOptions options, Arena *arena) {
    HolderSearch *search =
        holder_search_create(cuts, (HolderOptions){.most_holders = most, .show_values = options.show_values});
    Holders holders = holder_search_find(search, objects.items, objects.count, arena);
    holder_search_destroy(search);
    return holders;
}

static void add_all(DocNode *parent, const Heap *heap, Holders holders, const char *them,
                    ViewOptions options) {
    if (holders.count == 1)
        doc_paragraph(parent, NULL, "There is one holder, and cutting it frees %s.", them);
    else if (holders.count > 1 && holders.is_complete)
        doc_paragraph(parent, NULL,
                      "There are %zu independent holders, and it takes cutting them all to free %s.",
                      holders.count, them);
    view_holders(parent, heap, holders, options.top, NULL);
}

void view_object_holders(DocNode *parent, Cuts *cuts, ObjectIndex object, bool wants_all,
                         ViewOptions options) {
    const Heap *heap = cuts->query->heap;
    Arena arena = {0};
    Holders holders =
        find_holders(cuts, (Objects){&object, 1, 1}, wants_all ? MOST_HOLDERS : 1, options, &arena);
    Reachability level = heap_reachability(heap, object);
    Chain chain = holders.count ? holders.items[0].chain : (Chain){0};
    doc_field(parent, "address", NULL, view_address(heap, object));
    doc_field(parent, "class", NULL, doc_name(heap_class(heap, object)->name));
    doc_field(parent, "reachability", NULL, doc_text(REACHABILITY_NAMES[level]));
    add_exclusions(parent, cuts);
    doc_field(parent, "freed", NULL, doc_boolean(holders.count == 0));
    if (level != REACH_STRONG)
        doc_paragraph(parent, NULL, "No strong chain reaches it, so there is nothing to cut.");
    else if (holders.count == 0)
        doc_headline(parent, NULL, TONE_GOOD, "No strong chain is left: it would be freed.");
    else if (cuts->excluded_count > 0)
        doc_headline(parent, NULL, TONE_WARN, "It would still be held.");
    doc_field(parent, "length", NULL, doc_count(chain.length));
    view_chain(parent, "chain", wants_all || holders.count == 0 ? NULL : "", heap, chain);
    if (wants_all) add_all(parent, heap, holders, "it", options);
    arena_destroy(&arena);
}

void view_class_holders(DocNode *parent, Cuts *cuts, const bool *is_chosen, ViewOptions options) {
    Arena arena = {0};
    Objects instances = search_instances(cuts->query, is_chosen, UINT64_MAX);
    doc_field(parent, "instances", "Reachable instances", doc_count(instances.count));
    if (cuts->excluded_count > 0) {
        uint64_t *is_freed = freed_find(cuts, NULL, 0);
        size_t kept = 0;
        for (size_t i = 0; i < instances.count; i++)
            if (!bits_has(is_freed, instances.items[i])) instances.items[kept++] = instances.items[i];
        doc_field(parent, "freed_instances", "Would be freed", doc_count(instances.count - kept));
        instances.count = kept;
        pages_free(is_freed);
    }
    add_exclusions(parent, cuts);
    Holders holders = find_holders(cuts, instances, MOST_HOLDERS, options, &arena);
    if (holders.count == 0) doc_paragraph(parent, NULL, "No strong chain is left to any of them.");
    add_all(parent, cuts->query->heap, holders, cuts->excluded_count ? "the rest" : "them", options);
    free(instances.items);
    arena_destroy(&arena);
}
