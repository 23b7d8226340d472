#include "analyzer/views/lists.h"

#include "analyzer/queries/lists.h"
#include "analyzer/views/readable.h"

#include <string.h>

enum { BYTES_BEFORE = 60, BYTES_AFTER = 140, MOST_CHARACTERS = 200 };

void view_instances(DocNode *parent, Query *query, const bool *is_chosen, Page page, bool show_values) {
    const Heap *heap = query->heap;
    ObjectPage found = list_instances(query, is_chosen, page);
    doc_field(parent, "count", "Objects", doc_count(found.total));
    DocNode *table = DOC_TABLE(parent, "rows", found.count ? "" : NULL, {"address", "Address"},
                               {"shallow", "Shallow"}, {"retained", "Retained"}, {"class", NULL},
                               {show_values ? "value" : NULL, NULL}, {NULL, "Object"});
    for (const ObjectIndex *object = found.items; object < found.items + found.count; object++) {
        Arena arena = {0};
        DocValue value = show_values ? readable_value(query, *object, MOST_CHARACTERS, &arena) : doc_null();
        const char *summary = readable_summary(query, *object, show_values, &arena);
        DOC_ROW(table, view_address(heap, *object), doc_bytes(heap_get(heap, COLUMN_SHALLOW, *object)),
                doc_bytes(heap_get(heap, COLUMN_RETAINED, *object)),
                doc_name(heap_class(heap, *object)->name), value,
                value.type == DOC_NULL ? doc_name(summary) : doc_text(summary));
        arena_destroy(&arena);
    }
    view_rest(parent, page_end(page), found.total, "objects");
}

static bool is_inside_a_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// NULL if the string could not be read.
static const char *excerpt(const char *string, const char *text, Arena *arena) {
    const char *match = string ? list_find_text(string, text) : NULL;
    if (!match || strlen(string) <= MOST_CHARACTERS) return string;
    const char *start = match - MIN(match - string, BYTES_BEFORE), *end = match + strlen(text);
    end += strnlen(end, BYTES_AFTER);
    while (start > string && is_inside_a_character(*start)) start--;
    while (is_inside_a_character(*end)) end++;
    return arena_format(arena, "%s%.*s%s", start > string ? "…" : "", (int)(end - start), start,
                        *end ? "…" : "");
}

void view_strings(DocNode *parent, Query *query, const char *text, Page page) {
    const Heap *heap = query->heap;
    ObjectPage found = list_strings(query, text, page);
    doc_field(parent, "count", "Strings", doc_count(found.total));
    DocNode *table = DOC_TABLE(parent, "rows", found.count ? "" : NULL, {"address", "Address"},
                               {"retained", "Retained"}, {"class", NULL}, {"value", "Text"});
    for (const ObjectIndex *object = found.items; object < found.items + found.count; object++) {
        Arena arena = {0};
        DOC_ROW(table, view_address(heap, *object), doc_bytes(heap_get(heap, COLUMN_RETAINED, *object)),
                doc_name(heap_class(heap, *object)->name),
                doc_text(excerpt(values_string(query, *object, SIZE_MAX, &arena), text, &arena)));
        arena_destroy(&arena);
    }
    view_rest(parent, page_end(page), found.total, "strings");
}
