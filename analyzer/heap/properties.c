#include "analyzer/heap/properties.h"

#include "analyzer/heap/collections.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/values.h"
#include "base/text.h"

#include <string.h>

enum { MOST_PROPERTIES = 10000, LONGEST_NAME = 1000 };

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Property *)left)->name, ((const Property *)right)->name);
}

Properties properties_read(Query *query, FieldSet set, size_t longest, Arena *arena) {
    ObjectIndex map = heap_static_reference(query->heap, set);
    if (map == NO_OBJECT || !values_available(query)) return (Properties){0};
    Entries entries = collection_entries(query, map, MOST_PROPERTIES);
    Properties found = {.items = arena_new(arena, entries.count, sizeof(Property))};
    for (const Entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        const char *name = values_string(query, entry->key, LONGEST_NAME, arena);
        // A redacted copy has blanked most names.
        if (name && *name && !text_starts_with(name, "\uFFFD"))
            found.items[found.count++] = (Property){name, values_string(query, entry->value, longest, arena)};
    }
    free(entries.items);
    ARRAY_SORT(&found, compare_names);
    return found;
}

const Property *properties_find(Properties properties, const char *name) {
    return properties.count ? bsearch(&(Property){.name = name}, properties.items, properties.count,
                                      sizeof(Property), compare_names)
                            : NULL;
}

Properties properties_read_flags(Query *query, Arena *arena) {
    const Heap *heap = query->heap;
    if (!values_available(query)) return (Properties){0};
    Objects beans = search_instances(query, search_subclasses(heap, CLASSES_JVM_MANAGEMENT, arena), 1);
    Entries entries = collection_entries(
        query, heap_reference(heap, beans.count ? beans.items[0] : NO_OBJECT, FIELD_JVM_FLAGS),
        MOST_PROPERTIES);
    Properties found = {.items = arena_new(arena, entries.count, sizeof(Property))};
    for (const Entry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        const char *flag = values_string(query, entry->value, SIZE_MAX, arena);
        if (flag && *flag == '-') found.items[found.count++].name = flag;
    }
    free(entries.items);
    free(beans.items);
    return found;
}

static bool is_amount(const char *text) {
    size_t digits = strspn(text, "0123456789.");
    return digits > 0 && (!text[digits] || (strchr("kKmMgGtT", text[digits]) && !text[digits + 1]));
}

const char *properties_safe_flag(const Knowledge *knowledge, const char *flag, Arena *arena) {
    bool is_setting = text_starts_with(flag, "-XX:"), is_property = text_starts_with(flag, "-D");
    size_t length = strcspn(flag, is_setting || is_property ? "=" : "=:");
    if (!flag[length] || (is_setting && is_amount(flag + length + 1)) ||
        (is_property &&
         knowledge_has_word(knowledge, WORDS_JVM_PROPERTIES, arena_text_of(arena, flag + 2, length - 2))))
        return flag;
    return arena_format(arena, "%.*s…", (int)length + 1, flag);
}
