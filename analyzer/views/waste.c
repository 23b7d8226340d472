#include "analyzer/views/waste.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/values.h"
#include "analyzer/waste/waste.h"

#include <string.h>

enum { LONGEST_VALUE = 60, NOTABLE_PARTS = 1000 /* of the heap */ };

typedef struct {
    WasteKind kind;
    uint64_t objects, bytes;
} Sum;

static int compare_sums(const void *left_item, const void *right_item) {
    const Sum *left = left_item, *right = right_item;
    bool is_left_saving = left->kind < WASTE_SAVING_COUNT, is_right_saving = right->kind < WASTE_SAVING_COUNT;
    if (is_left_saving != is_right_saving) return is_right_saving - is_left_saving;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->kind, right->kind);
}

static const char *describe(const WasteFinding *finding, Arena *arena) {
    const char *adjective = WASTE_KINDS[finding->kind].adjective;
    if (finding->fields) return arena_format(arena, "%s %s", adjective, finding->fields);
    return finding->class_name ? arena_format(arena, "%s %s", adjective, name_simple(finding->class_name))
                               : adjective;
}

// The savings are cut to the largest. The other kinds have nothing in common, so each gets its own few rows.
static void add_findings(DocNode *parent, Query *query, const Waste *waste, bool are_savings,
                         ViewOptions options) {
    const Heap *heap = query->heap;
    Arena arena = {0};
    DocNode *table = DOC_TABLE(
        parent, are_savings ? "findings" : "observations", NULL, {"kind", NULL},
        {"bytes", are_savings ? "Saving" : "Size"}, {"objects", "Objects"}, {"example", "Example"},
        {NULL, "What"}, {"class", NULL}, {"fields", NULL}, {"owner", NULL}, {NULL, "Owner"},
        {options.show_values ? "value" : NULL, options.show_values && are_savings ? "Commonest" : NULL});
    uint64_t count = 0, shown = 0, of_kind[WASTE_KIND_COUNT] = {0};
    for (const WasteFinding *finding = waste->findings.items;
         finding < waste->findings.items + waste->findings.count; finding++) {
        if ((finding->kind < WASTE_SAVING_COUNT) != are_savings) continue;
        count++;
        bool is_noise =
            finding->bytes < summary_bytes(&heap->summary) / NOTABLE_PARTS &&
            (heap_origin(heap, finding->owner) == ORIGIN_PLATFORM || !strchr(finding->owner, '.'));
        if (is_noise && options.top != UINT64_MAX) continue;
        if (are_savings ? shown >= options.top : of_kind[finding->kind]++ >= MAX(options.top / 5, 1))
            continue;
        if (shown++ == 0)
            doc_label(table, "%s", are_savings ? "" : "Also worth knowing, and not in the total");
        bool has_value = options.show_values && finding->kind == WASTE_DUPLICATE_STRINGS;
        DOC_ROW(table, doc_text(WASTE_KINDS[finding->kind].key), doc_bytes(finding->bytes),
                doc_count(finding->objects), view_address(heap, finding->example),
                doc_text(describe(finding, &arena)), doc_name(finding->class_name), doc_name(finding->fields),
                doc_name(finding->owner), doc_name(name_simple_member(finding->owner)),
                has_value ? doc_text(values_string(query, finding->example, LONGEST_VALUE, &arena))
                          : doc_blank());
    }
    if (shown > 0) view_rest(parent, shown, count, "findings");
    arena_destroy(&arena);
}

static void add_kinds(DocNode *parent, const Sum *sums) {
    DocNode *list = doc_list(parent, "kinds", NULL);
    for (const Sum *sum = sums; sum < sums + WASTE_KIND_COUNT; sum++) {
        const WasteKindInfo *info = &WASTE_KINDS[sum->kind];
        DocNode *item = doc_item(list, TONE_PLAIN, "%s", "");
        doc_field(item, "kind", NULL, doc_text(info->key));
        doc_field(item, "bytes", NULL, doc_bytes(sum->bytes));
        doc_field(item, "objects", NULL, doc_count(sum->objects));
        doc_field(item, "in_total", NULL, doc_boolean(sum->kind < WASTE_SAVING_COUNT));
        doc_field(item, "fix", NULL, doc_text(info->fix));
    }
}

void view_waste(DocNode *parent, Query *query, ViewOptions options) {
    Waste waste = waste_find(query);
    Sum sums[WASTE_KIND_COUNT];
    uint64_t total = 0, heap_bytes = MAX(summary_bytes(&query->heap->summary), 1);
    for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) sums[kind] = (Sum){.kind = kind};
    for (const WasteFinding *finding = waste.findings.items;
         finding < waste.findings.items + waste.findings.count; finding++) {
        sums[finding->kind].objects += finding->objects;
        sums[finding->kind].bytes += finding->bytes;
        if (finding->kind < WASTE_SAVING_COUNT) total += finding->bytes;
    }
    qsort(sums, WASTE_KIND_COUNT, sizeof *sums, compare_sums);

    doc_paragraph(parent, NULL, "%s could be saved, %s of the %s that is reachable.", text_bytes(total).text,
                  text_percent((double)total / (double)heap_bytes).text, text_bytes(heap_bytes).text);
    doc_field(parent, "total", NULL, doc_bytes(total));
    doc_field(parent, "heap_bytes", NULL, doc_bytes(summary_bytes(&query->heap->summary)));
    doc_field(parent, "compact_headers", NULL, doc_bytes(waste.compact_header_bytes));
    doc_field(parent, "redacted", NULL, doc_boolean(waste.is_redacted));
    if (waste.is_redacted)
        doc_paragraph(parent, NULL,
                      "The dump is redacted, so duplicates and unused primitive arrays cannot be found.");
    add_findings(parent, query, &waste, true, options);
    add_kinds(parent, sums);

    DocNode *fixes = doc_list(parent, NULL, "What to do");
    for (const Sum *sum = sums; sum < sums + WASTE_KIND_COUNT; sum++)
        if (sum->bytes > heap_bytes / NOTABLE_PARTS || (sum->kind == WASTE_COLLIDING_MAPS && sum->bytes > 0))
            doc_bullet(fixes, "%s, %s. %s", WASTE_KINDS[sum->kind].title, text_bytes(sum->bytes).text,
                       WASTE_KINDS[sum->kind].fix);
    if (waste.compact_header_bytes > heap_bytes / NOTABLE_PARTS)
        doc_bullet(fixes,
                   "Object headers, %s, partly the same bytes as above. On JDK 25 or later, add "
                   "`-XX:+UseCompactObjectHeaders`.",
                   text_bytes(waste.compact_header_bytes).text);
    add_findings(parent, query, &waste, false, options);
    free(waste.findings.items);
}
