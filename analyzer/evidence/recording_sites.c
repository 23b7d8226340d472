#include "analyzer/evidence/recording_sites.h"

#include "analyzer/heap/names.h"
#include "analyzer/heap/threads.h"

#include <string.h>

enum { LEAST_SITE_PERCENT = 10 };

OldObjects recording_old_objects(const Measurements *measurements) {
    const OldObject *all = measurements->allocations.old_objects.items;
    size_t count = measurements->allocations.old_objects.count;
    const Source *sources = measurements->sources.items;
    uint32_t latest = count ? all[0].source : 0;
    for (size_t i = 0; i < count; i++)
        if (sources[all[i].source].date > sources[latest].date) latest = all[i].source;
    OldObjects objects = {0};
    for (size_t i = 0; i < count; i++)
        if (all[i].source == latest) ARRAY_PUSH(&objects, &all[i]);
    return objects;
}

static const char *usual_file_of(const char *class_name, Arena *arena) {
    const char *simple = name_simple(class_name);
    int length = (int)strcspn(simple, "$");
    return length > 0 ? arena_format(arena, "%.*s.java", length, simple) : "";
}

Site recording_site_of(const Heap *heap, SampledStack stack, Arena *arena) {
    if (stack.count == 0) return (Site){0};
    Arena scratch = {0};
    Frame *frames = arena_new(&scratch, stack.count, sizeof *frames);
    for (size_t i = 0; i < stack.count; i++) {
        const char *method = stack.frames[i].method, *dot = strrchr(method, '.');
        frames[i] = (Frame){.class_name = arena_text_of(&scratch, method, dot ? (size_t)(dot - method) : 0),
                            .method = dot ? dot + 1 : method,
                            .line = stack.frames[i].line};
    }
    Frame telling = *frames_most_telling(heap, frames, stack.count);
    telling.file = telling.line > 0 ? usual_file_of(telling.class_name, arena) : "";
    Site site = {frame_text(heap, &telling, arena), telling.file, telling.line};
    arena_destroy(&scratch);
    return site;
}

static int compare_sites(const void *left_item, const void *right_item) {
    const SampledSite *left = left_item, *right = right_item;
    return left->samples != right->samples ? COMPARE(right->samples, left->samples)
                                           : strcmp(left->site.name, right->site.name);
}

SampledSites recording_sites_of(const Heap *heap, OldObjects objects, Arena *arena) {
    ARRAY(SampledSite) all = {0};
    Map positions = {0};
    uint64_t total = 0;
    for (size_t i = 0; i < objects.count; i++) {
        Site site = recording_site_of(heap, objects.items[i]->stack, arena);
        if (!site.name) continue;
        uint64_t position = map_put_first(&positions, map_text_key(site.name), all.count);
        if (position >= all.count)
            ARRAY_PUSH(&all, (SampledSite){site, 1});
        else
            all.items[position].samples++;
        total++;
    }
    ARRAY_SORT(&all, compare_sites);
    SampledSites sites = {0};
    for (size_t i = 0; i < MIN(all.count, (size_t)MOST_SAMPLED_SITES); i++)
        if (i == 0 || all.items[i].samples * 100 >= total * LEAST_SITE_PERCENT)
            sites.items[sites.count++] = all.items[i];
    free(all.items);
    map_destroy(&positions);
    return sites;
}
