#include "analyzer/queries/lists.h"

#include "analyzer/heap/collections.h"
#include "analyzer/heap/ranking.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/values.h"

#include <ctype.h>
#include <strings.h>

enum { LATE_OFFSET = 5000, STRINGS_PER_ARENA = 256 };

// A list's name says what it is of, and is unique in its heap.
typedef struct {
    Query *query;
    const char *name;
    size_t item_size;
    Page page;
} Request;

typedef PAGED(void) AnyPage;

static AnyPage page_of(const Request *request, const void *items, size_t count) {
    AnyPage page = {.total = count};
    page.items =
        page_copy(items, count, request->item_size, request->page, &request->query->arena, &page.count);
    return page;
}

static bool recall(const Request *request, AnyPage *page) {
    HeapCache *cache = request->query->heap->cache;
    pthread_mutex_lock(&cache->lists_lock);
    const KeptList *found = NULL;
    for (const KeptList *list = cache->lists; list < cache->lists + KEPT_LISTS; list++)
        if (list->name && strcmp(list->name, request->name) == 0) found = list;
    if (found) *page = page_of(request, found->items, found->count);
    pthread_mutex_unlock(&cache->lists_lock);
    return found;
}

// Takes over the items, and keeps them in place of the oldest list if they are the whole and can be trusted.
static AnyPage finish(const Request *request, void *items, size_t count, bool is_whole) {
    AnyPage page = page_of(request, items, count);
    HeapCache *cache = request->query->heap->cache;
    Error failure;
    if (!is_whole || !query_check(request->query, &failure)) {
        free(items);
        return page;
    }
    pthread_mutex_lock(&cache->lists_lock);
    KeptList *list = &cache->lists[cache->lists_made++ % KEPT_LISTS];
    free(list->name);
    free(list->items);
    *list = (KeptList){memory_copy_text(request->name), items, count};
    pthread_mutex_unlock(&cache->lists_lock);
    return page;
}

static bool is_late(Page page) {
    return page.offset > LATE_OFFSET;
}

// How many to list.
static uint64_t extent(Page page) {
    return is_late(page) ? UINT64_MAX : page_end(page);
}

static ObjectPage as_objects(AnyPage page, uint64_t total) {
    return (ObjectPage){page.items, page.count, total};
}

ObjectPage list_dominated(Query *query, ObjectIndex dominator, Page page) {
    Request request = {query, arena_format(&query->arena, "dominated %u", dominator), sizeof(ObjectIndex),
                       page};
    AnyPage kept;
    if (recall(&request, &kept)) return as_objects(kept, kept.total);
    const Dominated *found = search_dominated(query, &dominator, 1, extent(page), &query->arena);
    return as_objects(finish(&request, found->largest.items, found->largest.count, is_late(page)),
                      found->count);
}

ObjectPage list_instances(Query *query, const bool *is_chosen, Page page) {
    const Classes *classes = &query->heap->classes;
    char *marks = arena_new(&query->arena, classes->count + 1, 1);
    uint64_t total = 0;
    for (ClassIndex i = 0; i < classes->count; i++) {
        marks[i] = is_chosen[i] ? '1' : '0';
        total += is_chosen[i] ? classes->items[i].totals.instances : 0;
    }
    Request request = {query, arena_format(&query->arena, "instances %s", marks), sizeof(ObjectIndex), page};
    AnyPage kept;
    if (recall(&request, &kept)) return as_objects(kept, total);
    Objects found = search_largest_instances(query, is_chosen, extent(page));
    return as_objects(finish(&request, found.items, found.count, is_late(page)), total);
}

EntryPage list_entries(Query *query, ObjectIndex collection, Page page) {
    Request request = {query, arena_format(&query->arena, "entries %u", collection), sizeof(Entry), page};
    AnyPage found;
    if (!recall(&request, &found)) {
        if (is_late(page)) query_begin_step(query, "Listing the entries", 0);
        // One more tells whether this page is the last.
        Entries entries = collection_entries(query, collection, page_end((Page){1, extent(page)}));
        found = finish(&request, entries.items, entries.count, is_late(page));
    }
    return (EntryPage){found.items, found.count, found.total};
}

// ---- Strings

const char *list_find_text(const char *string, const char *text) {
    size_t length = strlen(text);
    const char firsts[] = {(char)tolower((unsigned char)*text), (char)toupper((unsigned char)*text), '\0'};
    while (length > 0 && (string = strpbrk(string, firsts)) && strncasecmp(string, text, length) != 0)
        string++;
    return string;
}

typedef struct {
    Query *query;
    const char *text;
    Ranking ranking;
    Arena arena;
    uint64_t count;
} StringSearch;

static void test_string(void *context, ObjectIndex object) {
    StringSearch *search = context;
    if (search->count++ % STRINGS_PER_ARENA == 0) arena_destroy(&search->arena);
    const char *string = values_string(search->query, object, SIZE_MAX, &search->arena);
    if (string && list_find_text(string, search->text))
        ranking_offer(&search->ranking, object, heap_get(search->query->heap, COLUMN_RETAINED, object));
}

// Even the first page has to read every string, so the list is always kept.
ObjectPage list_strings(Query *query, const char *text, Page page) {
    const Heap *heap = query->heap;
    Request request = {query, arena_format(&query->arena, "strings %s", text), sizeof(ObjectIndex), page};
    AnyPage kept;
    if (recall(&request, &kept)) return as_objects(kept, kept.total);
    bool *is_chosen = search_subclasses(heap, CLASSES_STRING, &query->arena);
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        is_chosen[i] |= binding_is(&heap->binding, i, CLASSES_STRING_BUILDER);
    StringSearch search = {.query = query, .text = text, .ranking = {.heap = heap, .most = UINT64_MAX}};
    search_visit_instances(query, is_chosen, UINT64_MAX, test_string, &search);
    arena_destroy(&search.arena);
    Objects found = ranking_finish(&search.ranking);
    return as_objects(finish(&request, found.items, found.count, true), found.count);
}
