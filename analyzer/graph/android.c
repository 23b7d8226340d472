#include "analyzer/graph/android.h"

#include "base/bits.h"
#include "hprof/items.h"

// ART makes up arrays for a string's characters and a class's overhead, with ids this close to their owner's.
enum { MOST_INVENTED_DISTANCE = 16 };

bool android_is_dump(const Catalog *catalog) {
    const HprofFile *file = catalog->file;
    if (file->is_android || file->id_bytes != 4) return file->is_android;
    ClassIndex object = classes_find(&catalog->classes, "java.lang.Object");
    ClassIndex runtime = classes_find(&catalog->classes, "dalvik.system.VMRuntime");
    return (object != NO_CLASS &&
            fields_find(catalog->classes.items[object].fields, "shadow$_klass_") >= 0) ||
           (runtime != NO_CLASS && catalog->sources[runtime].record.loader == 0);
}

static bool names_shared_heap(HprofWindow *window, const HprofItem *heap_info) {
    const uint8_t *kind = hprof_window_at(window, heap_info->offset + 1, 4);
    return kind && (hprof_u32(kind) == 'Z' || hprof_u32(kind) == 'I');
}

// A HEAP_INFO item names the heap of what follows it in its segment. `hprof-conv` drops those, but ART also
// writes a root straight before each shared object, and that stays, as a root of unknown kind.
uint64_t *android_find_shared(const Catalog *catalog, const Survey *survey) {
    const HprofOutline *outline = catalog->outline;
    const HprofFile *file = outline->window.file;
    uint64_t end = catalog->first_dumped_object + survey->object_count, next = catalog->first_dumped_object;
    uint64_t *shared = memory_new(bits_words(end), sizeof *shared);
    HprofWindow window = {.file = file};
    HprofId rooted = 0;
    for (size_t i = 0; i < outline->segments.count; i++) {
        HprofSpan span = outline->segments.items[i];
        HprofCursor cursor = {.window = &window, .offset = span.start, .end = span.end};
        bool in_shared_heap = false;
        for (HprofItem item; hprof_next(&cursor, file->id_bytes, &item);) {
            if (item.tag == HPROF_HEAP_INFO) in_shared_heap = names_shared_heap(&window, &item);
            if (item.tag == HPROF_ROOT_UNKNOWN && !file->is_android) rooted = item.id;
            if (item.tag != HPROF_CLASS && !hprof_is_object(item.tag)) continue;
            bool is_array = item.tag != HPROF_CLASS && item.tag != HPROF_INSTANCE;
            if (item.id - rooted > (is_array ? MOST_INVENTED_DISTANCE : 0)) rooted = 0;
            uint64_t object = item.tag == HPROF_CLASS ? catalog_class(catalog, item.id) : next++;
            if ((in_shared_heap || rooted) && object < end) bits_add(shared, object);
        }
    }
    hprof_window_destroy(&window);
    return shared;
}
