#include "analyzer/views/growth.h"

#include "analyzer/growth/jdk_change.h"

#include <inttypes.h>

void view_growth_caveats(DocNode *parent, Query *query, const Baseline *earlier) {
    const Heap *heap = query->heap;
    if (!earlier->is_complete)
        doc_headline(parent, "earlier_truncation", TONE_WARN,
                     "The earlier dump is truncated, so what it lacks shows as growth.");
    Arena arena = {0};
    const char *jdk_change = jdk_change_text(query, earlier, &arena);
    if (jdk_change)
        doc_headline(parent, "jdk_change", TONE_WARN, "%s Some of the growth may be the JDK's own.",
                     jdk_change);
    arena_destroy(&arena);
    if (!baseline_has_layout_of(earlier, heap))
        doc_headline(parent, "layout_change", TONE_WARN,
                     "The JVMs lay out objects differently (headers of %" PRIu64 " and %" PRIu64
                     " bytes, references of %" PRIu64 " and %" PRIu64 "), so go by the counts.",
                     earlier->header_bytes, heap->summary.header_bytes, earlier->reference_bytes,
                     heap->summary.reference_bytes);
}

static void add_total(DocNode *table, const char *key, const char *label, Change change) {
    DOC_ROW(table, doc_text(key), doc_text(label), doc_count(change.before), doc_count(change.after),
            doc_count_delta(change_delta(change)));
}

void view_growth_totals(DocNode *parent, const Growth *growth) {
    DocNode *table = DOC_TABLE(parent, "totals", "", {"total", NULL}, {NULL, "Total"}, {"before", "Before"},
                               {"after", "After"}, {"delta", "Change"});
    DOC_ROW(table, doc_text("bytes"), doc_text("Heap"), doc_bytes(growth->bytes.before),
            doc_bytes(growth->bytes.after), doc_bytes_delta(change_delta(growth->bytes)));
    add_total(table, "objects", "Objects", growth->objects);
    add_total(table, "classes", "Classes", growth->class_count);
    add_total(table, "class_loaders", "Class loaders", growth->loaders);
    add_total(table, "threads", "Threads", growth->threads);
}

static void add_change(DocNode *item, const char *name, Change change, Arena *arena) {
    doc_field(item, arena_format(arena, "%s_delta", name), NULL, doc_count_delta(change_delta(change)));
    doc_field(item, arena_format(arena, "%s_before", name), NULL, doc_count(change.before));
    doc_field(item, arena_format(arena, "%s_after", name), NULL, doc_count(change.after));
}

static bool is_shown(size_t place, Change bytes, Change first, ViewOptions options) {
    return options.top == UINT64_MAX ||
           (place < options.top && change_delta(bytes) >= change_delta(first) / GROWTH_NEGLIGIBLE);
}

static void add_owner(DocNode *list, Query *query, const OwnerGrowth *row, ViewOptions options) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    DocNode *item = doc_item(list, TONE_PLAIN, "+%s in %s, from %s to %s",
                             text_bytes((uint64_t)change_delta(row->bytes)).text, row->owner,
                             text_bytes(row->bytes.before).text, text_bytes(row->bytes.after).text);
    doc_field(item, "owner", NULL, doc_name(row->owner));
    doc_field(item, "class", NULL, doc_name(heap_class(heap, row->example)->name));
    doc_field(item, "address", NULL, view_address(heap, row->example));
    add_change(item, "retained", row->bytes, &arena);
    add_change(item, "objects", row->objects, &arena);
    add_change(item, "entries", row->entries, &arena);
    view_chain(item, "chain", "", heap, growth_chain(query, row, options.show_values, &arena));
    if (change_delta(row->entries) > 1)
        doc_paragraph(item, NULL, "It has %s entries, %s more than before.",
                      text_count(row->entries.after).text,
                      text_count((uint64_t)change_delta(row->entries)).text);
    arena_destroy(&arena);
}

DocNode *view_grown_owners(DocNode *parent, Query *query, const Growth *growth, ViewOptions options) {
    const OwnerGrowth *rows = growth->owners.items;
    DocNode *list = doc_list(parent, "growth", "Growth by owner");
    size_t shown = 0;
    for (; shown < growth->owners.count && is_shown(shown, rows[shown].bytes, rows->bytes, options); shown++)
        add_owner(list, query, &rows[shown], options);
    if (growth->owners.count == 0) doc_paragraph(parent, NULL, "No owner has grown.");
    view_rest(parent, shown, growth->owners.count, "owners grew");
    return list;
}

// The chain's named steps from its owner on, in one line.
static const char *chain_line(Chain chain, Arena *arena) {
    const char *line = "";
    for (size_t i = (size_t)MAX(chain.owner, 0); i < chain.count; i++)
        line = arena_format(arena, "%s%s%s", line, *line ? " > " : "", link_text(chain.steps[i].link, arena));
    return line;
}

void view_grown_classes(DocNode *parent, Query *query, const Growth *growth, ViewOptions options) {
    const ClassGrowth *rows = growth->classes.items;
    DocNode *list = doc_list(parent, "classes", NULL);
    DocNode *table =
        DOC_TABLE(parent, NULL, growth->classes.count ? "Growth by class" : NULL, {NULL, "Shallow"},
                  {NULL, "Instances"}, {NULL, "Class"}, {NULL, "Held through"});
    size_t shown = 0;
    for (; shown < MIN(growth->classes.count, options.top); shown++) {
        const ClassGrowth *row = &rows[shown];
        Arena arena = {0};
        Chain chain = row->example == NO_OBJECT
                          ? (Chain){.owner = -1}
                          : chain_find(query, row->example, COLUMN_HOLDER, options.show_values, &arena);
        DocNode *item = doc_item(list, TONE_PLAIN, "%s", row->name);
        doc_field(item, "class", NULL, doc_name(row->name));
        doc_field(item, "owner", NULL, doc_name(chain.owner < 0 ? NULL : chain.steps[chain.owner].link.name));
        add_change(item, "shallow", row->bytes, &arena);
        add_change(item, "instances", row->instances, &arena);
        view_chain(item, "chain", NULL, query->heap, chain);
        DOC_ROW(table, doc_bytes_delta(change_delta(row->bytes)),
                doc_count_delta(change_delta(row->instances)), doc_name(row->name),
                doc_text(chain_line(chain, &arena)));
        arena_destroy(&arena);
    }
    view_rest(parent, shown, growth->classes.count, "classes grew");
}
