// A suspect in words.
#include "analyzer/diagnose/suspects.h"

#include "analyzer/heap/names.h"
#include "base/text.h"

const char *const AREA_LABELS[AREA_NONE] = {[AREA_HEAP] = "heap",
                                            [AREA_METASPACE] = "metaspace",
                                            [AREA_DIRECT] = "direct memory",
                                            [AREA_THREADS] = "threads",
                                            [AREA_NATIVE] = "native memory"};

const char *suspect_short_owner(const Suspect *suspect) {
    // Where no field or frame is on its chain, a class stands in as the owner.
    bool is_member = suspect_fact(suspect, FACT_OWNER_KIND) > 0 || suspect_fact(suspect, FACT_REQUEST) > 0 ||
                     suspect->area == AREA_THREADS;
    return is_member ? name_simple_member(suspect->owner) : name_simple(suspect->owner);
}

static const char *pile_text(const Suspect *suspect, Arena *arena) {
    const char *name = text_starts_with(suspect->class_name, "class ") ? suspect->class_name
                                                                       : name_simple(suspect->class_name);
    Fact contents = suspect->facts.of[FACT_CONTENTS];
    uint64_t group = (uint64_t)suspect_fact(suspect, FACT_GROUP);
    if (suspect->area == AREA_THREADS)
        return arena_format(arena, "%s threads of class %s", text_count(group).text, name);
    const char *text = name;
    if (group > 1)
        text = arena_format(arena, "%s %s%s", text_count(group).text,
                            suspect_fact(suspect, FACT_LINKED) > 0 ? "linked " : "", name);
    if (contents.value > 0)
        text = arena_format(arena, "%s %s %s %s", text, group > 1 ? "with" : "of",
                            text_count((uint64_t)contents.value).text, name_simple(contents.subject));
    if (suspect_fact(suspect, FACT_MIXED) > 0) text = arena_format(arena, "%s and others", text);
    return suspect_fact(suspect, FACT_REMAINDER) > 0 ? arena_format(arena, "The rest of %s", text) : text;
}

static const char *owner_text(const Heap *heap, const Suspect *suspect, Arena *arena) {
    LinkKind kind = (LinkKind)MIN(suspect_fact(suspect, FACT_OWNER_KIND), LINK_KIND_COUNT);
    const char *unseen =
        heap->summary.is_complete ? "the VM or native code" : "something that the dump lacks";
    const char *member = name_simple_member(suspect->owner);
    const char *text = kind ? member : suspect->tenure == TENURE_OTHER ? unseen : suspect->owner;
    if (kind == LINK_STATIC) text = arena_format(arena, "static %s", member);
    if (kind == LINK_LOCAL) text = arena_format(arena, "a local in %s", member);
    if (kind == LINK_THREAD_LOCAL) text = arena_format(arena, "the ThreadLocal %s", member);
    uint64_t threads = (uint64_t)suspect_fact(suspect, FACT_THREADS);
    return threads > 1 && suspect->area != AREA_THREADS
               ? arena_format(arena, "%s in %s threads", text, text_count(threads).text)
               : text;
}

static const char *amount_text(const Heap *heap, const Suspect *suspect, Arena *arena) {
    uint64_t amount = (uint64_t)suspect_fact(suspect, FACT_AMOUNT);
    if (suspect->area == AREA_METASPACE)
        return arena_format(arena, "%s classes of %s in metaspace", text_count(amount).text,
                            name_simple(suspect->facts.of[FACT_AMOUNT].subject));
    if (suspect->area == AREA_DIRECT)
        return arena_format(arena, "%s of direct memory", text_bytes(amount).text);
    return arena_format(
        arena, "%s, %s of the heap", text_bytes(suspect->retained).text,
        text_percent((double)suspect->retained / (double)MAX(summary_bytes(&heap->summary), 1)).text);
}

const char *suspect_summary(const Heap *heap, const Suspect *suspect, Arena *arena) {
    if (suspect_fact(suspect, FACT_REQUEST) > 0)
        return arena_format(arena, "One request too large for the %s that was free, in %s",
                            text_bytes((uint64_t)suspect_fact(suspect, FACT_REQUEST)).text,
                            suspect_short_owner(suspect));
    return arena_format(arena, "%s, %s, %s %s", pile_text(suspect, arena), amount_text(heap, suspect, arena),
                        suspect->area == AREA_THREADS ? "in" : "held by", owner_text(heap, suspect, arena));
}
