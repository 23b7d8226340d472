#include "analyzer/gate/first_budget.h"

#include "analyzer/gate/class_sizes.h"
#include "analyzer/gate/direct_rules.h"
#include "analyzer/growth/baseline.h"
#include "analyzer/heap/names.h"
#include "analyzer/ownership/owner_sizes.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    KB = 1024,
    MB = KB * KB,
    MOST_OWNERS = 20,
    MOST_CLASSES = 5,
    MOST_PACKAGES = 400,
    LEAST_INSTANCES = 100,

    LEAST_ROOM = 256 * KB, // what is small may come and go by far more than a quarter
    HEAP_ROOM = 2 * MB,    // more than the JDK's own objects differ by between releases
};

// A quarter more, or `least_room` if that is more, rounded up to two digits of `unit`.
static uint64_t with_room(uint64_t amount, uint64_t least_room, uint64_t unit) {
    uint64_t units = (amount + MAX(amount / 4, least_room) + unit - 1) / unit, step = 1;
    while (units / step >= 100) step *= 10;
    return (units + step - 1) / step * step;
}

static const char *size_with_room(uint64_t bytes, uint64_t least_room, Arena *arena) {
    bool is_large = bytes >= 8 * (uint64_t)MB;
    return arena_format(arena, "%" PRIu64 "%s", with_room(bytes, least_room, is_large ? MB : KB),
                        is_large ? "MB" : "KB");
}

static const char *growth_rule(uint64_t bytes, unsigned percent, Arena *arena) {
    return bytes * percent / 100 > LEAST_ROOM ? arena_format(arena, "max_growth: %u%%", percent)
                                              : arena_format(arena, "max_growth: %dKB", LEAST_ROOM / KB);
}

// The compiler numbers anonymous and local classes, so their names change with any edit.
static bool is_numbered(const char *name) {
    for (const char *dollar = name; (dollar = strchr(dollar, '$'));)
        if (isdigit((unsigned char)*++dollar)) return true;
    return false;
}

// A name of the application's own source, which needs no escaping in YAML and is no pattern.
static bool is_fit_to_name(const Heap *heap, const char *name) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";
    enum { LONGEST = 300 };
    return heap_origin(heap, name) == ORIGIN_APPLICATION && !name[strspn(name, PLAIN)] &&
           strlen(name) < LONGEST && !strstr(name, "$$") && !strstr(name, "$Proxy") && !is_numbered(name);
}

static int compare_bytes(const void *left_item, const void *right_item) {
    const NamedSize *left = left_item, *right = right_item;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes) : strcmp(left->name, right->name);
}

// A name without a package also matches its namesakes in packages, so the limit is set as the gate measures
// it.
static uint64_t measure_as_pattern(OwnerSizes *owners, const char *pattern) {
    ARRAY(size_t) matched = {0};
    for (size_t i = 0; i < owner_sizes_count(owners); i++)
        if (name_matches_member(pattern, owner_sizes_name(owners, i))) ARRAY_PUSH(&matched, i);
    uint64_t bytes = owner_sizes_measure_together(owners, matched.items, matched.count).bytes;
    free(matched.items);
    return bytes;
}

// Collections are taken even when empty, since that is where the next leak will be.
static NamedSizes choose_owners(const Heap *heap, OwnerSizes *owners, Arena *arena) {
    NamedSizes chosen = {arena_new(arena, owner_sizes_count(owners), sizeof(NamedSize)), 0};
    ARRAY(size_t) fit = {0};
    for (size_t i = 0; i < owner_sizes_count(owners); i++) {
        const char *name = owner_sizes_name(owners, i);
        owner_sizes_want(owners, i);
        if (is_fit_to_name(heap, name) && !strchr(strrchr(name, '.'), '$')) ARRAY_PUSH(&fit, i);
    }
    OwnerSize *sizes = owner_sizes_measure_each(owners, fit.items, fit.count);
    for (size_t i = 0; i < fit.count; i++) {
        OwnerSize size = sizes[i];
        if (size.target != NO_OBJECT && size.link.kind != LINK_LOCAL && owner_size_is_of_few(size) &&
            (size.bytes > BASELINE_LEAST_BYTES ||
             is_collection(collection_kind(heap, heap_class_index(heap, size.target)))))
            chosen.items[chosen.count++] = (NamedSize){size.link.name, 0, size.bytes};
    }
    free(sizes);
    free(fit.items);
    ARRAY_SORT(&chosen, compare_bytes);
    chosen.count = MIN(chosen.count, MOST_OWNERS);
    return chosen;
}

// "com.acme.*" for all that is in or under com.acme. A class with no package gives "Shop.*", with its nested
// classes. The first two names of a package are taken unless a library's classes have them too.
static const char *package_pattern(const Heap *heap, const char *class_name, Arena *arena) {
    size_t length = class_name_package_length(class_name);
    if (length == 0) return arena_format(arena, "%.*s.*", (int)strcspn(class_name, "$"), class_name);
    for (size_t end = 0, names = 0; end < length; end++) {
        if (class_name[end] != '.' || ++names < 2) continue;
        bool is_own = true;
        for (const Class *klass = heap->classes.items;
             is_own && klass < heap->classes.items + heap->classes.count; klass++)
            is_own = strncmp(klass->name, class_name, end + 1) != 0 ||
                     heap_origin(heap, klass->name) == ORIGIN_APPLICATION;
        if (is_own) length = end;
    }
    return arena_format(arena, "%.*s.*", (int)length, class_name);
}

static bool matches_an_owner(const OwnerSizes *owners, const char *pattern) {
    for (size_t i = 0; i < owner_sizes_count(owners); i++) {
        Link link = owner_sizes_link(owners, i);
        if (link_is_field(link) && owner_sizes_is_present(owners, i) &&
            name_matches_member(pattern, link.name))
            return true;
    }
    return false;
}

static int compare_lengths(const void *left_item, const void *right_item) {
    const char *left = *(const char *const *)left_item, *right = *(const char *const *)right_item;
    return strlen(left) != strlen(right) ? COMPARE(strlen(left), strlen(right)) : strcmp(left, right);
}

// Patterns that cover all the application's classes, none of which covers another.
static Names package_patterns(const Heap *heap, const OwnerSizes *owners, Arena *arena) {
    Names all = {0}, kept = {0};
    Map packages = {0};
    for (const Class *klass = heap->classes.items; klass < heap->classes.items + heap->classes.count;
         klass++) {
        size_t length = class_name_package_length(klass->name);
        if (klass->loader != NO_OBJECT && is_fit_to_name(heap, klass->name) &&
            (length == 0 ||
             map_add(&packages, map_text_key(arena_text_of(arena, klass->name, length)), 1) == 1))
            ARRAY_PUSH(&all, package_pattern(heap, klass->name, arena));
    }
    ARRAY_SORT(&all, compare_lengths);
    for (size_t i = 0; i < all.count && kept.count < MOST_PACKAGES; i++) {
        size_t at = 0;
        while (at < kept.count && strncmp(all.items[i], kept.items[at], strlen(kept.items[at]) - 1) != 0)
            at++;
        if (at == kept.count && matches_an_owner(owners, all.items[i])) ARRAY_PUSH(&kept, all.items[i]);
    }
    map_destroy(&packages);
    free(all.items);
    return kept;
}

static const char *owner_rule(const char *pattern, uint64_t bytes, const char *growth, Arena *arena) {
    return arena_format(arena, "  - {match: \"%s\", max_retained: %s%s%s}  # %s\n", pattern,
                        size_with_room(bytes, LEAST_ROOM, arena), growth ? ", " : "", growth ? growth : "",
                        text_bytes(bytes).text);
}

static const char *owner_rules(Query *query, bool with_growth, Arena *arena) {
    OwnerSizes *owners = owner_sizes_open(query);
    NamedSizes chosen = choose_owners(query->heap, owners, arena);
    Names packages = package_patterns(query->heap, owners, arena);
    const char *text = chosen.count + packages.count ? "owners:\n" : "";
    const char *of_each = arena_format(arena, "max_growth: 10%%, tolerance: %dKB", LEAST_ROOM / KB);
    for (size_t i = 0; i < packages.count + chosen.count; i++) {
        const char *pattern = i < packages.count ? packages.items[i] : chosen.items[i - packages.count].name;
        uint64_t bytes = measure_as_pattern(owners, pattern);
        const char *growth = i < packages.count ? of_each : growth_rule(bytes, 10, arena);
        text =
            arena_format(arena, "%s%s", text, owner_rule(pattern, bytes, with_growth ? growth : NULL, arena));
    }
    free(packages.items);
    owner_sizes_close(owners);
    return text;
}

static const char *class_rules(Query *query, Arena *arena) {
    const Heap *heap = query->heap;
    NamedSizes classes = named_sizes_of_classes(heap, arena);
    const uint64_t *weakly_held = class_sizes_weakly_held(query, arena);
    ARRAY_SORT(&classes, compare_bytes);
    const char *text = "";
    for (size_t i = 0, written = 0; i < classes.count && written < MOST_CLASSES; i++) {
        const char *name = classes.items[i].name;
        Error ignored;
        const bool *is_chosen = classes.items[i].objects >= LEAST_INSTANCES && is_fit_to_name(heap, name)
                                    ? class_sizes_choose(heap, name, arena, &ignored)
                                    : NULL;
        if (!is_chosen) continue;
        uint64_t instances = class_sizes_instances(heap, is_chosen, weakly_held);
        text = arena_format(arena, "%s  - {match: \"%s\", max_instances: %" PRIu64 "}  # %s\n",
                            written++ ? text : "classes:\n", name, with_room(instances, LEAST_INSTANCES, 1),
                            text_count(instances).text);
    }
    return text;
}

// Times vary far more than sizes do on a shared CI machine.
static const char *gc_rules(const Pauses *pauses, Arena *arena) {
    enum { LEAST_MILLISECONDS = 200, TIMES = 3, LEAST_PERCENT_ROOM = 10 };
    const char *text = arena_format(arena, "gc:\n  max_full_gcs: %" PRIu64 "  # %" PRIu64 "\n",
                                    with_room(pauses->full_gcs, pauses->full_gcs > 0, 1), pauses->full_gcs);
    if (pauses->summary->pauses > 0)
        text = arena_format(arena, "%s  max_pause: %.0fms  # %s\n", text,
                            fmax(ceil(pauses->longest.duration * 100 * TIMES) * 10, LEAST_MILLISECONDS),
                            text_duration(pauses->longest.duration).text);
    double lost = (1 - pauses->throughput) * 100,
           least = floor(100 - fmax(2 * lost, lost + LEAST_PERCENT_ROOM));
    if (least > 0)
        text = arena_format(arena, "%s  min_throughput: %.0f%%  # %s\n", text, least,
                            text_percent(pauses->throughput).text);
    return text;
}

const char *first_budget(Query *query, bool with_growth, const Pauses *pauses, Arena *arena) {
    uint64_t bytes = summary_bytes(&query->heap->summary), direct = direct_memory_used(query);
    return arena_format(arena,
                        "# A memory budget for `heapsift check`. Beside each limit is what was measured.\n"
                        "version: 1\n"
                        "heap:\n"
                        "  max: %s  # %s\n"
                        "  %s\n"
                        "direct:\n"
                        "  max: %s  # %s\n"
                        "%s%s%s"
                        "# fail_on: [leak]\n",
                        size_with_room(bytes, HEAP_ROOM, arena), text_bytes(bytes).text,
                        with_growth ? growth_rule(bytes, 5, arena) : "# max_growth: 5%  # needs --baseline",
                        size_with_room(direct, MB, arena), text_bytes(direct).text,
                        owner_rules(query, with_growth, arena), class_rules(query, arena),
                        pauses ? gc_rules(pauses, arena)
                               : "# gc: {max_pause: 200ms, max_full_gcs: 0}  # needs --gc-log\n");
}
