#include "analyzer/queries/lists.h"

#include "analyzer/heap/collections.h"
#include "analyzer/heap/ranking.h"
#include "analyzer/heap/search.h"
#include "analyzer/heap/values.h"

#include <ctype.h>
#include <strings.h>

enum {
    LATE_OFFSET = 1000,
    READ_AHEAD = 4,
    FAR_END = 100000,
    ARENA_BYTES = 1 << 20,
    STRINGS_PER_BATCH = 65536
};

// A list's name says what it is of, and is unique in its heap.
typedef struct {
    Query *query;
    const char *name;
    size_t item_size;
    Page page;
} Request;

typedef PAGED(void) AnyPage;

static AnyPage page_of(const Request *request, const KeptList *list) {
    AnyPage page = {.total = list->total};
    page.items = page_copy(list->items, list->count, request->item_size, request->page,
                           &request->query->arena, &page.count);
    return page;
}

// NULL if there is none. The caller holds the lock.
static KeptList *find_kept(const Request *request) {
    KeptList *lists = request->query->heap->cache->lists;
    for (KeptList *list = lists; list < lists + KEPT_LISTS; list++)
        if (list->name && strcmp(list->name, request->name) == 0) return list;
    return NULL;
}

static bool recall(const Request *request, AnyPage *page) {
    HeapCache *cache = request->query->heap->cache;
    pthread_mutex_lock(&cache->lists_lock);
    const KeptList *list = find_kept(request);
    bool has_page = list && list->count >= MIN(page_end(request->page), list->total);
    if (has_page) *page = page_of(request, list);
    pthread_mutex_unlock(&cache->lists_lock);
    return has_page;
}

// Takes over the list's items. If they are kept, it is in place of fewer of the same list or of the oldest.
static AnyPage finish(const Request *request, KeptList list, bool is_worth_keeping) {
    AnyPage page = page_of(request, &list);
    HeapCache *cache = request->query->heap->cache;
    Error failure;
    if (!is_worth_keeping || !query_check(request->query, &failure)) {
        free(list.items);
        return page;
    }
    list.name = memory_copy_text(request->name);
    pthread_mutex_lock(&cache->lists_lock);
    KeptList *place = find_kept(request);
    if (!place) place = &cache->lists[cache->lists_made++ % KEPT_LISTS];
    free(place->name);
    free(place->items);
    *place = list;
    pthread_mutex_unlock(&cache->lists_lock);
    return page;
}

static bool is_late(Page page) {
    return page.offset > LATE_OFFSET;
}

// How many to list. Whoever jumps far will jump again, so then it is all, with room left to add one.
static uint64_t extent(Page page) {
    if (!is_late(page)) return MIN(page_end(page), UINT64_MAX - 1);
    return page_end(page) > FAR_END ? UINT64_MAX - 1 : READ_AHEAD * page_end(page);
}

static ObjectPage as_objects(AnyPage page) {
    return (ObjectPage){page.items, page.count, page.total};
}

static KeptList list_of(Objects first, uint64_t total) {
    return (KeptList){.items = first.items, .count = first.count, .total = total};
}

ObjectPage list_dominated(Query *query, ObjectIndex dominator, Page page) {
    Request request = {query, arena_format(&query->arena, "dominated %u", dominator), sizeof(ObjectIndex),
                       page};
    AnyPage kept;
    if (recall(&request, &kept)) return as_objects(kept);
    const Dominated *found = search_dominated(query, &dominator, 1, extent(page), &query->arena);
    return as_objects(finish(&request, list_of(found->largest, found->count), is_late(page)));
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
    if (recall(&request, &kept)) return as_objects(kept);
    Objects found = search_largest_instances(query, is_chosen, extent(page));
    return as_objects(finish(&request, list_of(found, total), is_late(page)));
}

EntryPage list_entries(Query *query, ObjectIndex collection, Page page) {
    Request request = {query, arena_format(&query->arena, "entries %u", collection), sizeof(Entry), page};
    AnyPage found;
    if (!recall(&request, &found)) {
        if (is_late(page)) query_begin_step(query, "Listing the entries", 0);
        // One more tells whether the list goes on.
        uint64_t most = extent(page);
        Entries entries = collection_entries(query, collection, most + 1);
        KeptList list = {.items = entries.items, .count = MIN(entries.count, most), .total = entries.count};
        found = finish(&request, list, is_late(page));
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
    ObjectIndex object;
    Span span;
} String;

// A string and its array may lie far apart. To read the dump in order, and not back and forth, the search
// takes a batch of strings first and then their arrays.
typedef struct {
    Query *query;
    const char *text;
    size_t least_units; // that a string with the text has
    Ranking ranking;
    ARRAY(String) batch;
} StringSearch;

static int compare_arrays(const void *left, const void *right) {
    return COMPARE(((const String *)left)->span.array, ((const String *)right)->span.array);
}

static bool is_same_span(Span left, Span right) {
    return left.array == right.array && left.first == right.first && left.count == right.count &&
           left.is_paired == right.is_paired;
}

static void search_batch(StringSearch *search) {
    Query *query = search->query;
    Arena arena = {0};
    ARRAY_SORT(&search->batch, compare_arrays);
    bool has_text = false;
    for (size_t i = 0, bytes = 0; i < search->batch.count && !query_is_cancelled(query); i++) {
        const String *string = &search->batch.items[i];
        // Any number of strings may share one array.
        if (i == 0 || !is_same_span(string->span, string[-1].span)) {
            const char *contents = values_text(query, string->span, &arena);
            has_text = contents && list_find_text(contents, search->text);
            bytes += string->span.count + 1;
        }
        if (bytes > ARENA_BYTES) {
            arena_destroy(&arena);
            bytes = 0;
        }
        if (has_text)
            ranking_offer(&search->ranking, string->object,
                          heap_get(query->heap, COLUMN_RETAINED, string->object));
    }
    arena_destroy(&arena);
    search->batch.count = 0;
}

static void add_string(void *context, ObjectIndex object) {
    StringSearch *search = context;
    Span span = values_span(search->query, object);
    if (span.is_text && span.count >= search->least_units) ARRAY_PUSH(&search->batch, (String){object, span});
    if (search->batch.count == STRINGS_PER_BATCH) search_batch(search);
}

// Even the first page has to read every string, so the list is always kept.
ObjectPage list_strings(Query *query, const char *text, Page page) {
    const Heap *heap = query->heap;
    Request request = {query, arena_format(&query->arena, "strings %s", text), sizeof(ObjectIndex), page};
    AnyPage kept;
    if (recall(&request, &kept)) return as_objects(kept);
    bool *is_chosen = search_subclasses(heap, CLASSES_STRING, &query->arena);
    for (ClassIndex i = 0; i < heap->classes.count; i++)
        is_chosen[i] |= binding_is(&heap->binding, i, CLASSES_STRING_BUILDER);
    StringSearch search = {.query = query, .text = text, .ranking = {.heap = heap, .most = UINT64_MAX}};
    for (const char *byte = text; *byte; byte++) search.least_units += isascii(*byte) != 0;
    search_visit_instances(query, is_chosen, UINT64_MAX, add_string, &search);
    search_batch(&search);
    free(search.batch.items);
    Objects found = ranking_finish(&search.ranking);
    return as_objects(finish(&request, list_of(found, found.count), true));
}
