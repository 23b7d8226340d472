#include "analyzer/diagnose/suspects.h"

#include "analyzer/heap/names.h"
#include "analyzer/ownership/links.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const AREA_LABELS[AREA_NONE] = {[AREA_HEAP] = "heap",
                                            [AREA_METASPACE] = "metaspace",
                                            [AREA_DIRECT] = "direct memory",
                                            [AREA_THREADS] = "threads",
                                            [AREA_NATIVE] = "native memory"};

static ShortText count_of(const Suspect *suspect, ObservationId id) {
    return text_count((uint64_t)suspect_seen(suspect, id));
}

ObservationId suspect_goal(const Suspect *suspect) {
    static const ObservationId GOALS[] = {SEEN_KNOWN_BOUND, SEEN_BOUND, SEEN_ROUND_NUMBER};
    for (size_t i = 0; i < COUNT_OF(GOALS); i++)
        if (suspect_seen(suspect, GOALS[i]) > 0) return GOALS[i];
    return SEEN_KNOWN_COUNT;
}

bool suspect_is_in_a_call(const Suspect *suspect) {
    if (suspect_seen(suspect, SEEN_IN_HAND) > 0) return true;
    // A lasting frame's cache is no more a piece of work than the fields of its objects are.
    bool lasts = suspect_seen(suspect, SEEN_IN_LASTING_FRAME) > 0 &&
                 (suspect_seen(suspect, SEEN_BEHIND_FIELD) > 0 || suspect_seen(suspect, SEEN_EVICTS) > 0);
    return suspect->lifetime == LIFETIME_FRAME && suspect_seen(suspect, SEEN_REQUEST) == 0 &&
           suspect_seen(suspect, SEEN_IN_ENDLESS_TASK) == 0 &&
           suspect_seen(suspect, SEEN_IN_IDLE_THREAD) < MOST && !lasts;
}

const char *suspect_short_owner(const Suspect *suspect) {
    if (suspect_seen(suspect, SEEN_THREAD_LIST) > 0) return name_simple(suspect->owner);
    // Where no field or frame is on its chain, a class stands in as the owner.
    bool is_member =
        suspect_seen(suspect, SEEN_OWNER_KIND) > 0 || suspect_seen(suspect, SEEN_REQUEST) > 0 ||
        (suspect_seen(suspect, SEEN_THREAD_GROUP) > 0 && suspect_seen(suspect, SEEN_POOL_CLASS) == 0);
    return is_member ? name_simple_member(suspect->owner) : name_simple(suspect->owner);
}

const char *suspect_inner_site(const Suspect *suspect) {
    const char *site = suspect_subject(suspect, SEEN_SITE);
    return *site && strcmp(site, suspect->owner) != 0 ? name_simple_member(site) : NULL;
}

static const char *shape_text(const Suspect *suspect, Arena *arena) {
    const char *name = text_starts_with(suspect->class_name, "class ") ? suspect->class_name
                                                                       : name_simple(suspect->class_name);
    if (suspect_seen(suspect, SEEN_THREAD_GROUP) > 0)
        return arena_format(arena, "%s threads of class %s", count_of(suspect, SEEN_GROUP).text, name);
    bool is_group = suspect_seen(suspect, SEEN_GROUP) > 1;
    const char *text = name;
    if (is_group)
        text = arena_format(arena, "%s %s%s", count_of(suspect, SEEN_GROUP).text,
                            suspect_seen(suspect, SEEN_LINKED) > 0 ? "linked " : "", name);
    if (suspect_seen(suspect, SEEN_CONTENTS) > 0)
        text = arena_format(arena, "%s %s %s %s", text, is_group ? "with" : "of",
                            count_of(suspect, SEEN_CONTENTS).text,
                            name_simple(suspect_subject(suspect, SEEN_CONTENTS)));
    if (suspect_seen(suspect, SEEN_MIXED) > 0) text = arena_format(arena, "%s and others", text);
    return suspect_seen(suspect, SEEN_REMAINDER) > 0 ? arena_format(arena, "The rest of %s", text) : text;
}

static const char *owner_text(const Suspect *suspect, bool is_dump_whole, Arena *arena) {
    const char *pool = suspect_subject(suspect, SEEN_POOL_CLASS);
    if (*pool)
        return arena_format(arena, "in %s %s%s%s", count_of(suspect, SEEN_POOLS).text, name_simple(pool),
                            strcmp(pool, suspect->owner) ? ", the newest used by " : "",
                            strcmp(pool, suspect->owner) ? suspect_short_owner(suspect) : "");
    if (suspect_seen(suspect, SEEN_THREAD_GROUP) > 0)
        return arena_format(arena, "in %s", suspect_short_owner(suspect));
    if (suspect_seen(suspect, SEEN_THREAD_LIST) > 0)
        return arena_format(arena, "which mainly run tasks of %s", suspect_short_owner(suspect));
    LinkKind kind = (LinkKind)MIN(suspect_seen(suspect, SEEN_OWNER_KIND), LINK_KIND_COUNT);
    const char *unseen = !is_dump_whole                               ? "something that the dump lacks"
                         : *suspect_subject(suspect, SEEN_OWNER_KIND) ? "a root that the dump does not list"
                                                                      : "the VM or native code";
    const char *member = name_simple_member(suspect->owner);
    const char *text = kind ? member : suspect->lifetime == LIFETIME_OTHER ? unseen : suspect->owner;
    if (kind == LINK_STATIC) text = arena_format(arena, "static %s", member);
    if (kind == LINK_LOCAL) text = arena_format(arena, "a local in %s", member);
    if (kind == LINK_THREAD_LOCAL) text = arena_format(arena, "the ThreadLocal %s", member);
    return suspect_seen(suspect, SEEN_THREADS) > 1
               ? arena_format(arena, "held by %s in %s threads", text, count_of(suspect, SEEN_THREADS).text)
               : arena_format(arena, "held by %s", text);
}

static const char *amount_text(const Suspect *suspect, uint64_t heap_bytes, Arena *arena) {
    if (suspect->area == AREA_METASPACE)
        return arena_format(arena, "%s class%s of %s in metaspace", count_of(suspect, SEEN_AMOUNT).text,
                            suspect_seen(suspect, SEEN_AMOUNT) == 1 ? "" : "es",
                            name_simple(suspect_subject(suspect, SEEN_AMOUNT)));
    if (suspect->area == AREA_DIRECT || suspect->area == AREA_NATIVE)
        return arena_format(arena, "%s%s of %s", suspect->area == AREA_NATIVE ? "about " : "",
                            text_bytes((uint64_t)suspect_seen(suspect, SEEN_AMOUNT)).text,
                            AREA_LABELS[suspect->area]);
    return arena_format(arena, "%s, %s of the heap", text_bytes(suspect->bytes).text,
                        text_percent((double)suspect->bytes / (double)MAX(heap_bytes, 1)).text);
}

const char *suspect_summary(const Suspect *suspect, uint64_t heap_bytes, bool is_dump_whole, Arena *arena) {
    if (suspect_seen(suspect, SEEN_REQUEST) > 0)
        return arena_format(arena, "One request too large for the %s that was free, in %s",
                            text_bytes((uint64_t)suspect_seen(suspect, SEEN_REQUEST)).text,
                            suspect_short_owner(suspect));
    if (suspect_seen(suspect, SEEN_LASTING_LOADER) > 0)
        return arena_format(
            arena, "%s classes%s%s in metaspace, held by %s for as long as the JVM runs",
            count_of(suspect, SEEN_AMOUNT).text, strcmp(suspect->class_name, suspect->owner) ? " like " : "",
            strcmp(suspect->class_name, suspect->owner) ? name_simple(suspect->class_name) : "",
            suspect_short_owner(suspect));
    return arena_format(arena, "%s, %s, %s", shape_text(suspect, arena),
                        amount_text(suspect, heap_bytes, arena), owner_text(suspect, is_dump_whole, arena));
}

// The JDK's Cleaner holds the queue of a Timer or an executor too, but the fix is at the application's field.
static const char *owner_to_fix(const Suspect *suspect) {
    bool is_queue = suspect_seen(suspect, SEEN_SCHEDULE) + suspect_seen(suspect, SEEN_PENDING_TASKS) > 0;
    return is_queue && suspect_seen(suspect, SEEN_HANDLE) > 0 &&
                   suspect_seen(suspect, SEEN_OWNER_ORIGIN) == ORIGIN_PLATFORM
               ? name_simple_member(suspect_subject(suspect, SEEN_HANDLE))
               : suspect_short_owner(suspect);
}

// NULL if the name stands for nothing.
static const char *placeholder(const Suspect *suspect, const char *name, Arena *arena) {
    const char *code = NULL, *thread_local = suspect_subject(suspect, SEEN_THREAD_LOCAL),
               *contents = suspect_subject(suspect, SEEN_CONTENTS);
    if (strcmp(name, "count") == 0)
        return arena_text(arena, count_of(suspect, *contents ? SEEN_CONTENTS : SEEN_GROUP).text);
    if (strcmp(name, "size") == 0) {
        bool is_native = suspect->area == AREA_DIRECT || suspect->area == AREA_NATIVE;
        return arena_text(
            arena,
            text_bytes(is_native ? (uint64_t)suspect_seen(suspect, SEEN_AMOUNT) : suspect->bytes).text);
    }
    if (strcmp(name, "owner") == 0) code = owner_to_fix(suspect);
    if (strcmp(name, "class") == 0) code = name_simple(*contents ? contents : suspect->class_name);
    if (strcmp(name, "site") == 0 && !(code = suspect_inner_site(suspect)))
        code = suspect_short_owner(suspect);
    if (strcmp(name, "thread_local") == 0)
        code = *thread_local ? name_simple_member(thread_local) : suspect_short_owner(suspect);
    return code ? arena_format(arena, "`%s`", code) : NULL;
}

const char *suspect_fill_in(const Suspect *suspect, const char *text, Arena *arena) {
    const char *done = "";
    for (const char *open, *close; (open = strchr(text, '{')) && (close = strchr(open, '}'));
         text = close + 1) {
        const char *value =
            placeholder(suspect, arena_text_of(arena, open + 1, (size_t)(close - open - 1)), arena);
        done = arena_format(arena, "%s%.*s%s", done, (int)((value ? open : close + 1) - text), text,
                            value ? value : "");
    }
    return arena_format(arena, "%s%s", done, text);
}

const char *suspect_idle_text(const Suspect *suspect, const Observations *of_dump, Arena *arena) {
    ShortText limit = count_of(suspect, SEEN_IDLE_LIMIT);
    if (suspect_seen(suspect, SEEN_IDLE) == 0)
        return arena_format(arena, "None of it has gone unused for %s collections.", limit.text);
    return arena_format(
        arena, "%s of it has gone unused for %s collections or more, on average for %s of the %s so far.",
        text_percent(suspect_seen(suspect, SEEN_IDLE)).text, limit.text,
        text_count((uint64_t)lround(suspect_seen(suspect, SEEN_IDLE_FOR))).text,
        text_count((uint64_t)of_dump->of[SEEN_COLLECTIONS].value).text);
}
