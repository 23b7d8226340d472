#include "analyzer/views/heap.h"

#include "analyzer/heap/threads.h"
#include "analyzer/store/model.h"
#include "hprof/damage.h"

enum { MOST_FRAMES = 24, TOP_FRAMES = 2, BRIEF_FRAMES = 4 };

DocValue view_address(const Heap *heap, ObjectIndex object) {
    if (object == NO_OBJECT) return doc_null();
    return (DocValue){DOC_ADDRESS, {.natural = heap_get(heap, COLUMN_ADDRESS, object)}};
}

const char *view_object_name(const Heap *heap, ObjectIndex object, Arena *arena) {
    if (heap_is_class(heap, object)) return arena_format(arena, "class %s", heap->classes.items[object].name);
    const char *name = heap_class(heap, object)->name;
    uint32_t thread = heap_is(heap, object, CLASSES_THREAD) ? threads_find(heap, object) : NO_THREAD;
    return thread == NO_THREAD
               ? name
               : arena_format(arena, "%s \"%s\"", name, threads_list(heap)->items[thread].name);
}

DocValue view_share(const Heap *heap, uint64_t bytes) {
    return doc_fraction((double)bytes / (double)MAX(summary_bytes(&heap->summary), 1));
}

void view_rest(DocNode *parent, uint64_t shown, uint64_t all, const char *things) {
    if (all > shown) doc_rest(parent, "%s more %s", text_count(all - shown).text, things);
}

static void add_amount(DocNode *section, const char *label, uint64_t bytes, uint64_t objects) {
    doc_field_format(section, NULL, label, "%s in %s objects", text_bytes(bytes).text,
                     text_count(objects).text);
}

static void view_unlisted_amounts(DocNode *section, const Summary *summary) {
    DocNode *table = DOC_TABLE(section, "unlisted_roots", NULL, {"root", ""}, {"bytes", ""});
    for (UnlistedRoot kind = 0; kind < UNLISTED_COUNT; kind++)
        if (summary->unlisted_bytes[kind])
            DOC_ROW(table, doc_text(UNLISTED_ROOT_NAMES[kind]), doc_bytes(summary->unlisted_bytes[kind]));
}

void view_heap(DocNode *parent, const Heap *heap) {
    static const char *const LABELS[REACH_COUNT] = {
        [REACH_SOFT] = "Of that, softly held",
        [REACH_WEAK] = "Of that, weakly held",
        [REACH_FINAL] = "Of that, awaiting finalizers",
        [REACH_PHANTOM] = "Of that, phantom",
        [REACH_NONE] = "Unreachable",
    };
    const Summary *summary = &heap->summary;
    DocNode *section = doc_section(parent, "heap", "Heap");
    doc_field(section, "objects", NULL, doc_count(summary_objects(summary)));
    doc_field(section, "bytes", NULL, doc_bytes(summary_bytes(summary)));
    add_amount(section, "Reachable", summary_bytes(summary), summary_objects(summary));
    DocNode *strengths =
        DOC_TABLE(section, "by_strength", NULL, {"strength", ""}, {"objects", ""}, {"bytes", ""});
    for (Reachability level = REACH_STRONG; level < REACH_COUNT; level++) {
        if (level != REACH_NONE)
            DOC_ROW(strengths, doc_text(REACHABILITY_NAMES[level]), doc_count(summary->objects[level]),
                    doc_bytes(summary->bytes[level]));
        if (LABELS[level] && summary->bytes[level] > summary_bytes(summary) / 200)
            add_amount(section, LABELS[level], summary->bytes[level], summary->objects[level]);
    }
    view_unlisted_amounts(section, summary);
    doc_field(section, "classes", "Classes", doc_count(summary->classes));
    doc_field(section, "class_loaders", "Class loaders", doc_count(summary->loaders));
    doc_field(section, "gc_roots", NULL, doc_count(summary->roots));
    doc_field(section, "unreachable_objects", NULL, doc_count(summary->objects[REACH_NONE]));
    doc_field(section, "unreachable_bytes", NULL, doc_bytes(summary->bytes[REACH_NONE]));
    doc_field(section, "dangling_references", NULL, doc_count(summary->dangling_references));
    doc_field(section, "complete", NULL, doc_boolean(summary->is_complete));
    doc_field(section, "extra_bytes", NULL, doc_count(summary->extra_bytes));
    doc_field(section, "shared_bytes", NULL, doc_bytes(summary->shared_bytes));
    doc_field(section, "model", summary->model == HEAP_MODEL_JVM ? NULL : "Model",
              doc_text(HEAP_MODELS[summary->model].name));
    doc_field(section, "header_bytes", NULL, doc_count(summary->header_bytes));
    doc_field(section, "reference_bytes", NULL, doc_count(summary->reference_bytes));
    doc_field(section, "dump", NULL, doc_count(summary->dump_number));
    doc_field(section, "dumps_in_file", NULL, doc_count(summary->dump_count));
}

static void view_truncation(DocNode *parent, const Summary *summary, Arena *arena) {
    DocNode *section = doc_section(parent, NULL, "");
    doc_headline(section, NULL, TONE_WARN, "The dump is %s, so sizes are approximate.",
                 summary->damage ? "damaged and incomplete" : "truncated");
    ShortText offset = text_count(summary->dump_bytes);
    doc_paragraph(section, "truncation",
                  "%s. %s %s references lead to objects that are missing, and %s objects whose "
                  "holders are missing count as roots.",
                  summary->damage ? arena_format(arena, "It is read up to offset %s: %s", offset.text,
                                                 hprof_cause_text((HprofCause)summary->damage))
                                  : arena_format(arena, "It is cut off at offset %s", offset.text),
                  summary->has_roots ? "The objects after that are lost."
                                     : "Its GC roots and threads are lost, so garbage cannot be told apart.",
                  text_count(summary->dangling_references).text, text_count(summary->orphans).text);
}

static void view_unlisted_roots(DocNode *parent, const Summary *summary) {
    static const char *const REASONS[UNLISTED_COUNT] = {
        [UNLISTED_CLASS_VALUE] = "A ClassValue holds it, and the JVM writes no root for that.",
        [UNLISTED_VIRTUAL_LOCAL] =
            "This JDK leaves out the stacks of parked virtual threads, so it is taken for "
            "their locals. A dump from JDK 25 names each thread and method.",
        [UNLISTED_LOCAL] = "This dump lists no locals, which jhsdb leaves out, so it is taken for "
                           "those. It may be garbage; a dump from `jcmd PID GC.heap_dump` settles that.",
        [UNLISTED_OTHER] = "It survived the collection before the OutOfMemoryError, so it was in use then.",
    };
    for (UnlistedRoot kind = 0; kind < UNLISTED_COUNT; kind++)
        if (summary->unlisted_bytes[kind])
            doc_paragraph(parent, NULL, "%s has no root in the dump, but is counted as live. %s",
                          text_bytes(summary->unlisted_bytes[kind]).text, REASONS[kind]);
}

void view_caveats(DocNode *parent, const Heap *heap) {
    Arena arena = {0};
    const Summary *summary = &heap->summary;
    if (summary->dump_count > 1)
        doc_paragraph(parent, NULL, "This is dump %s of the %s in the file; `--dump N` picks another.",
                      text_count(summary->dump_number).text, text_count(summary->dump_count).text);
    if (summary->extra_bytes)
        doc_paragraph(parent, "note", "The dump is complete. The %s after its end %s not part of it.",
                      summary->extra_bytes == 1
                          ? "byte"
                          : arena_format(&arena, "%s bytes", text_count(summary->extra_bytes).text),
                      summary->extra_bytes == 1 ? "is" : "are");
    if (summary->shared_bytes)
        doc_paragraph(parent, NULL,
                      "Sizes are the app's own. Android's image and zygote heaps, which all apps share, "
                      "hold another %s; their %s objects are listed with a size of 0.",
                      text_bytes(summary->shared_bytes).text, text_count(summary->shared_objects).text);
    else if (summary->is_android)
        doc_paragraph(
            parent, NULL,
            "Sizes may include Android's image and zygote heaps, which all apps share. To leave "
            "them out, use the dump as Android wrote it, before `hprof-conv`, and the default model.");
    if (summary->cut_arrays)
        doc_paragraph(parent, "cut_arrays",
                      "The JVM cut %s of the arrays at 4 GB, the most that a dump can hold of one. The true "
                      "size is larger, and what only the lost elements held counts as unreachable.",
                      text_count(summary->cut_arrays).text);
    view_unlisted_roots(parent, summary);
    if (!summary->is_complete) view_truncation(parent, summary, &arena);
    arena_destroy(&arena);
}

void view_failing_thread(DocNode *parent, const Heap *heap, bool is_brief) {
    uint32_t index = threads_out_of_memory(heap);
    const Thread *thread = index == NO_THREAD ? NULL : &threads_list(heap)->items[index];
    FailingStack stack = threads_failing_stack(heap);
    if (!thread && stack.count == 0) {
        doc_field(parent, "oom_thread", NULL, doc_null());
        return;
    }
    Arena arena = {0};
    DocNode *section = doc_label(doc_section(parent, "oom_thread", ""), "%s ran out of memory",
                                 thread ? arena_format(&arena, "Thread \"%s\"", thread->name) : "A thread");
    doc_field(section, "name", NULL, thread ? doc_text(thread->name) : doc_null());
    doc_field(section, "address", NULL, thread ? doc_address(thread->address) : doc_null());
    DocNode *whole = doc_lines(section, "stack", NULL), *shown = doc_lines(section, NULL, "");
    size_t lines = 0, left_out = 0;
    for (size_t depth = 0; depth < stack.count; depth++) {
        const char *frame = frame_text(heap, &stack.frames[depth], &arena);
        doc_line(whole, "%s", frame);
        bool is_own = heap_origin(heap, stack.frames[depth].class_name) == ORIGIN_APPLICATION;
        if (is_brief ? depth >= TOP_FRAMES && (!is_own || lines >= BRIEF_FRAMES) : depth >= MOST_FRAMES) {
            left_out++;
            continue;
        }
        if (left_out > 0) doc_line(shown, "... %s more", text_count(left_out).text);
        doc_line(shown, "at %s", frame);
        lines++;
        left_out = 0;
    }
    if (left_out > 0) doc_line(shown, "... %s more", text_count(left_out).text);
    arena_destroy(&arena);
}

void view_chain(DocNode *parent, const char *key, const char *label, const Heap *heap, Chain chain) {
    DocNode *node = doc_chain(parent, key, label);
    for (size_t i = 0; i < chain.count; i++) {
        const Step *step = &chain.steps[i];
        doc_step(node, (DocStep){.via = step->via,
                                 .class_name = heap_class(heap, step->object)->name,
                                 .address = heap_get(heap, COLUMN_ADDRESS, step->object),
                                 .retained = heap_get(heap, COLUMN_RETAINED, step->object),
                                 .note = step->note,
                                 .owner = (int)i == chain.owner});
    }
}
