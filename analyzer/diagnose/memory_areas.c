#include "analyzer/diagnose/memory_areas.h"

#include <string.h>

static const char *largest_owner(const Findings *findings, Area area) {
    const Suspect *largest = NULL;
    for (size_t i = 0; i < findings->suspects.count; i++) {
        const Suspect *suspect = &findings->suspects.items[i];
        if (suspect->area != area) continue;
        if (!largest ||
            (area == AREA_HEAP ? suspect->bytes > largest->bytes
                               : suspect_seen(suspect, SEEN_AMOUNT) > suspect_seen(largest, SEEN_AMOUNT)))
            largest = suspect;
    }
    return largest ? largest->owner : NULL;
}

static void add(MemoryAreas *areas, MemoryArea area) {
    if (area.bytes > 0) areas->items[areas->count++] = area;
}

static MemoryArea observed(const Findings *findings, const char *name, ObservationId id) {
    Observation used = findings->seen.of[id];
    return (MemoryArea){name, (uint64_t)used.value, 0, *used.subject ? used.subject : NULL,
                        id == SEEN_ZLIB_USED};
}

static MemoryArea metaspace(const Situation *situation, const Findings *findings) {
    const GcTrend *trend = situation_trend(situation, AREA_METASPACE);
    // The classes of the JVM's own loaders have no owner.
    bool has_owner =
        findings_seen(findings, SEEN_UNLOADABLE_CLASSES) * 4 >= (double)situation->summary.classes;
    bool is_logged = trend && trend->count > 0 && trend->end > 0;
    return (MemoryArea){"metaspace",
                        is_logged ? (uint64_t)trend->end : situation->summary.classes * METASPACE_PER_CLASS,
                        trend && trend->limit > 0 ? (uint64_t)trend->limit : 0,
                        has_owner ? largest_owner(findings, AREA_METASPACE) : NULL, !is_logged};
}

MemoryAreas memory_areas_list(const Situation *situation, const Findings *findings) {
    MemoryAreas areas = {0};
    add(&areas, (MemoryArea){"heap", summary_bytes(&situation->summary),
                             situation->is_limit_least ? 0 : (uint64_t)situation->heap_limit,
                             largest_owner(findings, AREA_HEAP), !situation->summary.is_complete});
    if (!situation->summary.is_android) add(&areas, metaspace(situation, findings));
    MemoryArea direct = observed(findings, "direct", SEEN_DIRECT_USED);
    direct.limit = (uint64_t)findings_seen(findings, SEEN_DIRECT_LIMIT);
    add(&areas, direct);
    add(&areas, observed(findings, "mapped", SEEN_MAPPED_USED));
    add(&areas, observed(findings, "zlib", SEEN_ZLIB_USED));
    add(&areas, (MemoryArea){"threads", situation->platform_threads * RESIDENT_PER_THREAD, 0,
                             largest_owner(findings, AREA_THREADS), true});
    add(&areas, observed(findings, "other", SEEN_OTHER_USED));
    return areas;
}

void memory_areas_add_measured(MemoryAreas *areas, const Account *account) {
    for (Part part = PART_METASPACE; part <= PART_DIRECT; part++) {
        const AccountPart *measured = &account->parts[part];
        MemoryArea *area = areas->items, *end = area + areas->count;
        while (area < end && strcmp(area->name, PART_NAMES[part]) != 0) area++;
        if (measured->trend.last == 0 || (area < end && !area->is_estimated)) continue;
        if (area == end) areas->items[areas->count++] = (MemoryArea){.name = PART_NAMES[part]};
        area->bytes = (uint64_t)measured->trend.last;
        area->is_estimated = measured->figure == FIGURE_ESTIMATED;
        if (measured->trend.limit > 0) area->limit = (uint64_t)measured->trend.limit;
    }
}
