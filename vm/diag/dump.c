// Heap dumps. An id is an address, and a class's id is its mirror's, as on HotSpot.
#include "vm/diag/diag.h"

#include "base/output.h"
#include "hprof/writer.h"
#include "vm/gc/history.h"
#include "vm/gc/trace.h"
#include "vm/interp/interp.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/scheduler.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

// Trace 1 is empty. A thread's trace is its serial plus one, and allocation traces follow those.
enum { EMPTY_TRACE = 1 };

// A platform thread, or a virtual one that has frames.
typedef struct {
    Object *object;
    Thread *carrier; // NULL if it is not mounted.
} DumpedThread;

typedef struct {
    HprofWriter *writer;
    const Object *failed; // The java.lang.Thread that ran out of memory, or NULL.
    Map symbol_ids;
    HprofId last_frame_id;
    ARRAY(DumpedThread) threads;
    // While a thread's roots are written:
    uint32_t serial;
    const Frame *frame;
    int32_t frame_index;
} Dump;

#define FOR_EACH_CLASS(class)                                                                                \
    for (const Loader *loader_ = &loaders.boot; loader_; loader_ = loader_->next)                            \
        for (const Class *(class) = loader_->defined; (class); (class) = (class)->next_in_lifetime)          \
            if (!(class)->primitive)

static HprofId id_of(const Object *object) {
    return (uintptr_t)object;
}

static HprofId symbol_id(Dump *dump, Symbol text) {
    if (!text) return 0;
    HprofId fresh = dump->symbol_ids.count + 1, id = map_put_first(&dump->symbol_ids, (uintptr_t)text, fresh);
    if (id == fresh) hprof_write_symbol(dump->writer, id, text, strlen(text));
    return id;
}

static uint32_t class_serial(const Class *class) {
    return (uint32_t)(class - (const Class *)CLASS_SPACE_START) + 1;
}

static HprofType type_of(char type) {
    return type == 'L' ? HPROF_OBJECT : primitive_of(type)->array_code;
}

static uint64_t bits_of(const Object *object, const Field *field) {
    return (uint64_t)value_load(object, field->offset, field->type).j;
}

// A class record has no place for the fields of the Class object itself, so they are written as statics.
static Symbol mirror_field_name(const Field *field) {
    if (field->type != 'L' || field->flags & ACC_STATIC || field->offset == offsets.Class_classLoader ||
        field->offset == offsets.Class_vmDomain || field->offset == offsets.Class_vmSigners)
        return NULL;
    return symbol_format("<%s>",
                         field->offset == offsets.Class_vmConstants ? "resolved_references" : field->name);
}

static void write_names(Dump *dump) {
    for (uint32_t i = 0; i < known.Class->field_count; i++)
        symbol_id(dump, mirror_field_name(&known.Class->fields[i]));
    FOR_EACH_CLASS (class) {
        for (uint32_t i = 0; i < class->file.field_count; i++) symbol_id(dump, class->fields[i].name);
        hprof_write_load_class(dump->writer, class_serial(class), id_of(class->mirror),
                               symbol_id(dump, class->name));
    }
}

typedef ARRAY(HprofId) FrameIds;

static HprofId write_frame(Dump *dump, TraceFrame frame) {
    HprofFrame record = {.id = ++dump->last_frame_id,
                         .class_serial = class_serial(frame.owner),
                         .line = frame.line == LINE_NATIVE ? HPROF_LINE_NATIVE : frame.line};
    record.method = symbol_id(dump, frame.method);
    record.signature = symbol_id(dump, frame.descriptor);
    record.source_file = symbol_id(dump, frame.source);
    hprof_write_frame(dump->writer, &record);
    return record.id;
}

static void list_if_unmounted(Object *object, void *context) {
    Dump *dump = context;
    if (object_class(object) == known.VirtualThread &&
        continuation_has_frames(ref_load(object, offsets.VirtualThread_cont)))
        ARRAY_PUSH(&dump->threads, (DumpedThread){object, NULL});
}

static void list_threads(Dump *dump) {
    for (Thread *thread = threads.first; thread; thread = thread->next) {
        if (thread->object) ARRAY_PUSH(&dump->threads, (DumpedThread){thread->object, thread});
        if (thread_carried(thread))
            ARRAY_PUSH(&dump->threads, (DumpedThread){thread_carried(thread), thread});
    }
    if (known.VirtualThread && class_is_initialized(known.VirtualThread)) heap_walk(list_if_unmounted, dump);
}

// Returns memory to be freed after the frames have been read.
static void *find_frames(DumpedThread thread, Frames *frames) {
    if (!thread.carrier)
        return continuation_copy_frames(ref_load(thread.object, offsets.VirtualThread_cont), frames);
    *frames = thread_frames(thread.carrier, thread.object);
    return NULL;
}

static void write_thread_trace(Dump *dump, DumpedThread thread, uint32_t serial) {
    FrameIds ids = {0};
    // This invented frame is how tools know which thread ran out of memory.
    if (thread.object == dump->failed) {
        Frame marker = {.method = class_declared_method(known.OutOfMemoryError, known.init, symbol("()V"))};
        ARRAY_PUSH(&ids, write_frame(dump, history_describe(&marker)));
    }
    Frames frames;
    void *copy = find_frames(thread, &frames);
    FOR_EACH_FRAME (frame, &frames) ARRAY_PUSH(&ids, write_frame(dump, history_describe(frame)));
    hprof_write_trace(dump->writer, EMPTY_TRACE + serial, serial, ids.items, (uint32_t)ids.count);
    free(ids.items);
    free(copy);
}

static uint32_t allocation_serial(const Dump *dump, uint32_t trace) {
    return EMPTY_TRACE + (uint32_t)dump->threads.count + 1 + trace;
}

static void note_trace(Object *object, void *in_use) {
    ((bool *)in_use)[history_of(object)->trace] = true;
}

// `written` has the id of each of history_frames, or 0.
static void add_frame(Dump *dump, FrameIds *ids, HprofId *written, uint32_t index) {
    TraceFrame frame = history_frames.items[index];
    if (frame.owner->name != frame.class) return; // Unloaded since.
    if (!written[index]) written[index] = write_frame(dump, frame);
    ARRAY_PUSH(ids, written[index]);
}

// A long run has far more traces than its objects still need.
static void write_allocation_traces(Dump *dump) {
    bool *in_use = memory_new(history_traces.count, sizeof *in_use);
    HprofId *written = memory_new(history_frames.count, sizeof *written);
    FrameIds ids = {0};
    heap_walk(note_trace, in_use);
    for (uint32_t i = 0; i < history_traces.count; i++) {
        if (!in_use[i]) continue;
        const AllocationTrace *trace = &history_traces.items[i];
        ids.count = 0;
        for (uint32_t j = 0; j < trace->depth; j++) add_frame(dump, &ids, written, trace->frames[j]);
        for (uint32_t link = trace->outer; link; link = history_links.items[link].outer)
            add_frame(dump, &ids, written, history_links.items[link].frame);
        hprof_write_trace(dump->writer, allocation_serial(dump, i), 0, ids.items, (uint32_t)ids.count);
    }
    free(ids.items);
    free(written);
    free(in_use);
}

static void write_traces(Dump *dump) {
    hprof_write_trace(dump->writer, EMPTY_TRACE, 0, NULL, 0);
    for (uint32_t i = 0; i < dump->threads.count; i++)
        write_thread_trace(dump, dump->threads.items[i], i + 1);
    if (history_table) write_allocation_traces(dump);
}

static uint32_t allocation_trace(const Dump *dump, const Object *object) {
    return history_table ? allocation_serial(dump, history_of(object)->trace) : EMPTY_TRACE;
}

#define FOR_EACH_INSTANCE_FIELD(field, class)                                                                \
    for (const Class *owner_ = (class); owner_; owner_ = owner_->super)                                      \
        for (uint32_t index_ = 0; index_ < owner_->file.field_count; index_++)                               \
            for (const Field *(field) = &owner_->fields[index_]; (field) && !((field)->flags & ACC_STATIC);  \
                 (field) = NULL)

static uint32_t record_size(const Class *class) {
    uint32_t size = 0;
    FOR_EACH_INSTANCE_FIELD (field, class)
        size += field->type == 'L' ? sizeof(HprofId) : type_size(field->type);
    return size;
}

static void write_class(Dump *dump, const Class *class) {
    const Object *mirror = class->mirror;
    ARRAY(HprofField) statics = {0};
    ARRAY(HprofField) fields = {0};
    for (uint32_t i = 0; i < class->file.field_count; i++) {
        const Field *field = &class->fields[i];
        HprofField entry = {.name = symbol_id(dump, field->name), .type = type_of(field->type)};
        if (field->flags & ACC_STATIC) {
            entry.value = bits_of(mirror, field);
            ARRAY_PUSH(&statics, entry);
        } else {
            ARRAY_PUSH(&fields, entry);
        }
    }
    for (const Field *field = known.Class->fields; field < known.Class->fields + known.Class->field_count;
         field++) {
        Symbol name = field->type == 'L' && !(field->flags & ACC_STATIC) && bits_of(mirror, field)
                          ? mirror_field_name(field)
                          : NULL;
        if (name && statics.count < UINT16_MAX)
            ARRAY_PUSH(&statics, (HprofField){symbol_id(dump, name), HPROF_OBJECT, bits_of(mirror, field)});
    }
    hprof_write_class(dump->writer,
                      &(HprofClass){.id = id_of(mirror),
                                    .super = class->super ? id_of(class->super->mirror) : 0,
                                    .loader = id_of(class->loader->object),
                                    .signers = id_of(ref_load(mirror, offsets.Class_vmSigners)),
                                    .protection_domain = id_of(ref_load(mirror, offsets.Class_vmDomain)),
                                    .trace_serial = allocation_trace(dump, mirror),
                                    .instance_bytes = record_size(class),
                                    .static_count = (uint16_t)statics.count,
                                    .field_count = (uint16_t)fields.count,
                                    .statics = statics.items,
                                    .fields = fields.items});
    free(statics.items);
    free(fields.items);
}

static void write_object(Object *object, void *context) {
    Dump *dump = context;
    const Class *class = object_class(object);
    HprofId id = id_of(object), class_id = id_of(class->mirror);
    uint32_t trace = allocation_trace(dump, object), length = (uint32_t)object->length;
    if (class->shape == SHAPE_PRIMITIVE_ARRAY) {
        hprof_write_primitive_array(dump->writer, id, trace, type_of(class->element->primitive),
                                    ELEMENTS(char, object), length);
    } else if (class->shape == SHAPE_REF_ARRAY) {
        length = hprof_write_object_array(dump->writer, id, trace, class_id, length);
        for (uint32_t i = 0; i < length; i++)
            hprof_write_value(dump->writer, HPROF_OBJECT, id_of(element_load(object, i)));
    } else if (class->shape != SHAPE_MIRROR || (mirror_class(object) && mirror_class(object)->primitive)) {
        hprof_write_instance(dump->writer, id, trace, class_id, record_size(class));
        FOR_EACH_INSTANCE_FIELD (field, class)
            hprof_write_value(dump->writer, type_of(field->type), bits_of(object, field));
    }
}

static void write_root(const Dump *dump, HprofItemTag tag, const Object *object, int32_t detail) {
    if (object) hprof_write_root(dump->writer, (HprofRoot){id_of(object), tag, dump->serial, detail});
}

static void write_frame_root(Object **slot, const Frame *frame, void *context) {
    Dump *dump = context;
    for (; dump->frame < frame; dump->frame++) dump->frame_index += dump->frame->method != NULL;
    write_root(dump, HPROF_ROOT_JAVA_FRAME, *slot, dump->frame_index);
}

static void write_native_root(Object **root, void *dump) {
    write_root(dump, HPROF_ROOT_JNI_LOCAL, *root, HPROF_NO_FRAME);
}

static void write_global_root(Object **root, void *dump) {
    write_root(dump, HPROF_ROOT_JNI_GLOBAL, *root, 0);
}

// Each is written with the number of its native method's frame, counted from `index` for the innermost.
static void write_jni_locals(const Dump *dump, const JniLocals *locals, const Frame *frame, int32_t index) {
    size_t slot = locals->slots.count;
    for (size_t i = locals->scopes.count; i--;) {
        const LocalScope *scope = &locals->scopes.items[i];
        for (; frame < (const Frame *)scope->frame; frame++) index += frame->method != NULL;
        while (slot > scope->slots)
            write_root(dump, HPROF_ROOT_JNI_LOCAL, locals->slots.items[--slot],
                       frame->method ? index : HPROF_NO_FRAME);
    }
}

static void write_thread_roots(Dump *dump, DumpedThread thread) {
    dump->serial++;
    write_root(dump, HPROF_ROOT_THREAD, thread.object, (int32_t)(EMPTY_TRACE + dump->serial));
    Frames frames;
    void *copy = find_frames(thread, &frames);
    dump->frame = frames.frame;
    int32_t index = dump->frame_index = thread.object == dump->failed;
    frames_visit(frames, write_frame_root, dump);
    FOR_EACH_FRAME (frame, &frames) {
        const Class *class = frame->method->owner;
        if (!class->lifetime->permanent) write_root(dump, HPROF_ROOT_JAVA_FRAME, class->mirror, index);
        index++;
    }
    if (thread.carrier && frames.frame == thread.carrier->frame) {
        trace_native_roots(thread.carrier, write_native_root, dump);
        write_jni_locals(dump, &thread.carrier->locals, frames.frame, thread.object == dump->failed);
    }
    free(copy);
}

static void write_roots(Dump *dump) {
    trace_vm_roots(write_global_root, dump);
    for (Loader *loader = &loaders.boot; loader; loader = loader->next) {
        if (!loader->permanent) continue;
        write_global_root(&loader->object, dump);
        for (Module *module = loader->modules; module; module = module->next)
            write_global_root(&module->object, dump);
    }
    for (const Class *class = loaders.boot.defined; class; class = class->next_in_lifetime)
        write_root(dump, class->primitive ? HPROF_ROOT_JNI_GLOBAL : HPROF_ROOT_STICKY_CLASS, class->mirror,
                   0);
    for (size_t i = 0; i < dump->threads.count; i++) write_thread_roots(dump, dump->threads.items[i]);
}

static void write_history_row(Object *object, void *stream) {
    const History *history = history_of(object);
    fprintf(stream, "%" PRIu64 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 "\n", id_of(object), history->born,
            history->used, history_now - history->used);
}

// HPROF has no field for these, so they go beside the dump.
static bool write_history(const char *dump_path, Error *error) {
    Output output;
    if (!output_open(&output, symbol_format("%s.history.csv", dump_path), OUTPUT_PRIVATE, error))
        return false;
    fputs("address,born,last_used,idle\n", output.stream);
    heap_walk(write_history_row, output.stream);
    return output_commit(&output, error);
}

bool dump_write(const char *path, const Thread *failed, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return error_input(error, "%s", strerror(EEXIST));
    Output output;
    if (!output_open(&output, path, OUTPUT_PRIVATE | FILE_HEAP_DUMP, error)) return false;
    heap_stop_world();
    Dump dump = {
        .writer =
            hprof_writer_create(output.stream, sizeof(HprofId), (uint64_t)(clock_wall() / NANOS_PER_MILLI)),
        .failed = failed ? (thread_carried(failed) ? thread_carried(failed) : failed->object) : NULL};
    list_threads(&dump);
    write_names(&dump);
    write_traces(&dump);
    FOR_EACH_CLASS (class) write_class(&dump, class);
    write_roots(&dump);
    heap_walk(write_object, &dump);
    hprof_write_end(dump.writer);
    hprof_writer_destroy(dump.writer);
    map_destroy(&dump.symbol_ids);
    free(dump.threads.items);
    // Before the other threads run on, since one of them might end the process.
    bool beside = history_table && !output.direct;
    bool written = output_commit(&output, error) && (!beside || write_history(path, error));
    world_resume();
    return written;
}
