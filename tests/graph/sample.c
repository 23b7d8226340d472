#include "tests/graph/sample.h"

#include "base/bits.h"
#include "hprof/writer.h"

#include <string.h>

enum { WIDE_FIELDS = 300 };

const SampleClass SAMPLE_CLASSES[SAMPLE_CLASS_COUNT] = {
    [OBJECT_CLASS] = {"java.lang", .name = "java/lang/Object"},
    [CLASS_CLASS] = {"java.lang", .name = "java/lang/Class", .references = 1},
    [UNSAFE_CLASS] = {"jdk.internal.misc", .name = "jdk/internal/misc/Unsafe"},
    [LOADER_CLASS] = {"java.lang", .name = "java/lang/ClassLoader", .references = 1},
    [THREAD_CLASS] = {"java.lang", .name = "java/lang/Thread", .references = 2},
    [REFERENCE_CLASS] = {"java.lang.ref", .name = "java/lang/ref/Reference", .references = 2},
    [SOFT_CLASS] = {"java.lang.ref", .name = "java/lang/ref/SoftReference", .super = REFERENCE_CLASS,
                    .strength = REACH_SOFT},
    [WEAK_CLASS] = {"java.lang.ref", .name = "java/lang/ref/WeakReference", .super = REFERENCE_CLASS,
                    .strength = REACH_WEAK},
    [FINAL_CLASS] = {"java.lang.ref", .name = "java/lang/ref/FinalReference", .super = REFERENCE_CLASS,
                     .strength = REACH_FINAL},
    [PHANTOM_CLASS] = {"java.lang.ref", .name = "java/lang/ref/PhantomReference", .super = REFERENCE_CLASS,
                       .strength = REACH_PHANTOM},
    [ENTRY_CLASS] = {"com.acme", .name = "com/acme/Entry", .super = WEAK_CLASS, .references = 1,
                     .strength = REACH_WEAK},
    [ARRAY_CLASS] = {"java.lang", .name = "[Ljava/lang/Object;"},
    [BYTES_CLASS] = {"", .name = "[B"},
    [PAIR_CLASS] = {"com.acme", .name = "com/acme/Pair", .references = 2, .statics = 2},
    [TRIPLE_CLASS] = {"com.acme.more", .name = "com/acme/more/Triple", .super = PAIR_CLASS, .references = 1,
                      .statics = 1},
    [WIDE_CLASS] = {"com.acme.more", .name = "com/acme/more/Wide", .references = WIDE_FIELDS},
    [PLUGIN_CLASS] = {"org.plugin", .name = "org/plugin/Plugin", .super = PAIR_CLASS, .statics = 2},
    [PLUGIN_PART_CLASS] = {"com.acme", .name = "com/acme/Part", .super = PLUGIN_CLASS, .references = 1},
    [SCRIPT_CLASS] = {"", .name = "Script", .references = 1, .statics = 1},
};

static const HprofId DANGLING_ADDRESS = 0x1004;

// Symbols for class names are numbered from CLASS_NAMES on.
enum { FIELD = 1, REFERENT, CLASS_DATA, INDEX_SCALE, BASE_OFFSET, CLASS_NAMES };
static const char *const SYMBOLS[CLASS_NAMES] = {[FIELD] = "field",
                                                 [REFERENT] = "referent",
                                                 [CLASS_DATA] = "classData",
                                                 [INDEX_SCALE] = "ARRAY_OBJECT_INDEX_SCALE",
                                                 [BASE_OFFSET] = "ARRAY_BYTE_BASE_OFFSET"};

uint32_t sample_random(Sample *sample, uint32_t limit) {
    sample->random_state = sample->random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((sample->random_state >> 32) * limit >> 32);
}

static NodeId add_node(Sample *sample, SampleClassId klass, uint32_t length, uint32_t references) {
    ARRAY_PUSH(&sample->nodes, (Node){klass, 0, length, (uint32_t)sample->references.count, references});
    ARRAY_RESERVE(&sample->references, 1);
    for (uint32_t i = 0; i < references; i++) ARRAY_PUSH(&sample->references, NULL_NODE);
    return (NodeId)sample->nodes.count - 1;
}

static uint32_t count_fields(SampleClassId klass) {
    return klass == OBJECT_CLASS
               ? 0
               : SAMPLE_CLASSES[klass].references + count_fields(SAMPLE_CLASSES[klass].super);
}

NodeId sample_add(Sample *sample, SampleClassId klass, uint32_t length) {
    return add_node(sample, klass, length, klass == ARRAY_CLASS ? length : count_fields(klass));
}

Sample sample_create(uint64_t seed) {
    Sample sample = {.random_state = seed * 0x9E3779B97F4A7C15U, .id_bytes = seed % 2 ? 4 : 8};
    for (SampleClassId i = 0; i < SAMPLE_CLASS_COUNT; i++) {
        add_node(&sample, CLASS_CLASS, 0, SAMPLE_CLASSES[i].statics);
        sample.loaders[i] = NULL_NODE;
    }
    return sample;
}

void sample_destroy(Sample *sample) {
    free(sample->nodes.items);
    free(sample->references.items);
    free(sample->handles.items);
    free(sample->threads.items);
    free(sample->locals.items);
}

static NodeId random_node(Sample *sample) {
    return sample_random(sample, (uint32_t)sample->nodes.count);
}

static void add_random_object(Sample *sample, bool has_references) {
    static const SampleClassId PLAIN[] = {OBJECT_CLASS, ARRAY_CLASS,       BYTES_CLASS,
                                          PAIR_CLASS,   PAIR_CLASS,        TRIPLE_CLASS,
                                          PLUGIN_CLASS, PLUGIN_PART_CLASS, SCRIPT_CLASS};
    SampleClassId klass = PLAIN[sample_random(sample, COUNT_OF(PLAIN))];
    if (has_references && sample_random(sample, 4) == 0)
        klass = SOFT_CLASS + sample_random(sample, ENTRY_CLASS - SOFT_CLASS + 1);
    if (sample_random(sample, 500) == 0) klass = WIDE_CLASS;
    uint32_t lengths = klass == ARRAY_CLASS ? 12 : klass == BYTES_CLASS ? 200 : 1;
    sample_add(sample, klass, sample_random(sample, lengths));
}

static void add_random_thread(Sample *sample) {
    SampleThread thread = {sample_add(sample, THREAD_CLASS, 0), sample_random(sample, 5)};
    uint32_t number = (uint32_t)sample->threads.count;
    ARRAY_PUSH(&sample->threads, thread);
    NodeId object = random_node(sample);
    for (uint32_t left = sample_random(sample, 8); left > 0; left--) {
        // One object is often a local of several frames.
        if (sample_random(sample, 3)) object = random_node(sample);
        int32_t depth = (int32_t)sample_random(sample, thread.frame_count + 1) - 1;
        ARRAY_PUSH(&sample->locals, (SampleLocal){number, depth, object});
    }
}

// Near targets make deep trees, and far ones make objects that many share.
static NodeId random_target(Sample *sample, NodeId source, uint32_t far_percent) {
    if (sample_random(sample, 40) == 0) return DANGLING_NODE;
    if (sample_random(sample, 100) < far_percent) return random_node(sample);
    return (source + sample_random(sample, 12) - 3) % (uint32_t)sample->nodes.count;
}

void sample_add_random(Sample *sample, uint32_t count) {
    bool has_references = sample_random(sample, 4);
    for (uint32_t i = 0; i < count; i++) add_random_object(sample, has_references);
    sample->loaders[PLUGIN_CLASS] = sample->loaders[PLUGIN_PART_CLASS] = sample_add(sample, LOADER_CLASS, 0);
    sample->loaders[SCRIPT_CLASS] = sample_add(sample, LOADER_CLASS, 0);
    for (uint32_t left = sample_random(sample, 4) + count / 2000; left > 0; left--) add_random_thread(sample);
    for (uint32_t left = sample_random(sample, 4) + count / 200; left > 0; left--) {
        NodeId object = random_node(sample);
        ARRAY_PUSH(&sample->handles, object);
    }
    uint32_t filled_percent = 45 + sample_random(sample, 55), far_percent = 1 + sample_random(sample, 70);
    for (NodeId node = 0; node < sample->nodes.count; node++) {
        uint32_t references = sample->nodes.items[node].reference_count;
        for (uint32_t i = 0; i < references; i++)
            if (sample_random(sample, sample->nodes.items[node].klass == WIDE_CLASS ? 2000 : 100) <
                filled_percent)
                sample_references(sample, node)[i] =
                    random_target(sample, node, node < SAMPLE_CLASS_COUNT ? 100 : far_percent);
    }
}

// References take 4 bytes, after the header of a 32-bit JVM or of a 64-bit one with compressed pointers.
uint64_t sample_size(const Sample *sample, NodeId id) {
    const Node *node = &sample->nodes.items[id];
    uint64_t header = sample->id_bytes + 4, references = 4 * (uint64_t)node->reference_count;
    if (id < SAMPLE_CLASS_COUNT)
        return round_up(header + 4, 8) + round_up(references + (id == UNSAFE_CLASS ? 8 : 0), 8);
    if (node->klass == BYTES_CLASS) return round_up(header + 4 + node->length, 8);
    return round_up(header + (node->klass == ARRAY_CLASS ? 4 : 0) + references, 8);
}

static void assign_addresses(Sample *sample, AddressOrder order) {
    Node *nodes = sample->nodes.items;
    uint32_t count = (uint32_t)sample->nodes.count;
    uint32_t widest_step = order != ADDRESSES_SPARSE ? 8 : sample->id_bytes == 4 ? (1U << 28) / count : ~0U;
    HprofId address = 0x10000;
    for (NodeId i = 0; i < count; i++) {
        // The first step is the least, so that the alignment shows.
        uint32_t step = i == SAMPLE_CLASS_COUNT + 1 || sample_random(sample, 2) ? 1 : widest_step;
        nodes[i].address = address += 8 * (1 + (uint64_t)sample_random(sample, step));
    }
    bool is_shuffled = order == ADDRESSES_SHUFFLED || (order == ADDRESSES_SPARSE && sample_random(sample, 2));
    for (NodeId i = SAMPLE_CLASS_COUNT; is_shuffled && i < count; i++) {
        Node *other = &nodes[SAMPLE_CLASS_COUNT + sample_random(sample, i - SAMPLE_CLASS_COUNT + 1)];
        address = other->address;
        other->address = nodes[i].address;
        nodes[i].address = address;
    }
}

static HprofId address_of(const Sample *sample, NodeId node) {
    return node == NULL_NODE       ? 0
           : node == DANGLING_NODE ? DANGLING_ADDRESS
                                   : sample->nodes.items[node].address;
}

static void write_class(const Sample *sample, SampleClassId id, HprofWriter *writer) {
    const SampleClass *klass = &SAMPLE_CLASSES[id];
    HprofField fields[WIDE_FIELDS], statics[2];
    HprofClass record = {.id = address_of(sample, id),
                         .super = id == OBJECT_CLASS ? 0 : address_of(sample, klass->super),
                         .loader = address_of(sample, sample->loaders[id]),
                         .static_count = klass->statics,
                         .field_count = klass->references,
                         .statics = statics,
                         .fields = fields};
    for (unsigned i = 0; i < klass->references; i++) fields[i] = (HprofField){FIELD, HPROF_OBJECT, 0};
    for (unsigned i = 0; i < klass->statics; i++)
        statics[i] = (HprofField){FIELD, HPROF_OBJECT, address_of(sample, sample_references(sample, id)[i])};
    if (id == REFERENCE_CLASS) fields[1].name = REFERENT;
    if (id == CLASS_CLASS) fields[0].name = CLASS_DATA;
    if (id == UNSAFE_CLASS) {
        statics[record.static_count++] = (HprofField){INDEX_SCALE, HPROF_INT, 4};
        statics[record.static_count++] = (HprofField){BASE_OFFSET, HPROF_INT, sample->id_bytes + 8};
    }
    hprof_write_class(writer, &record);
}

static void write_object(const Sample *sample, NodeId id, HprofWriter *writer) {
    static const uint8_t ZEROS[256];
    const Node *node = &sample->nodes.items[id];
    HprofId klass = address_of(sample, node->klass);
    if (node->klass == BYTES_CLASS)
        hprof_write_primitive_array(writer, node->address, 0, HPROF_BYTE, ZEROS, node->length);
    else if (node->klass == ARRAY_CLASS)
        hprof_write_object_array(writer, node->address, 0, klass, node->length);
    else
        hprof_write_instance(writer, node->address, 0, klass, node->reference_count * sample->id_bytes);
    for (uint32_t i = 0; i < node->reference_count; i++)
        hprof_write_value(writer, HPROF_OBJECT, address_of(sample, sample_references(sample, id)[i]));
}

static void write_roots(const Sample *sample, HprofWriter *writer) {
    static const HprofItemTag HANDLES[] = {HPROF_ROOT_JNI_GLOBAL, HPROF_ROOT_MONITOR, HPROF_ROOT_UNKNOWN};
    for (size_t i = 0; i < sample->locals.count; i++) {
        SampleLocal local = sample->locals.items[i];
        hprof_write_root(writer, (HprofRoot){address_of(sample, local.object),
                                             i % 2 ? HPROF_ROOT_JNI_LOCAL : HPROF_ROOT_JAVA_FRAME,
                                             local.thread + 1, local.depth});
    }
    for (uint32_t i = 0; i < sample->threads.count; i++)
        hprof_write_root(writer, (HprofRoot){address_of(sample, sample->threads.items[i].object),
                                             HPROF_ROOT_THREAD, i + 1, (int32_t)i + 1});
    for (size_t i = 0; i < sample->handles.count; i++)
        hprof_write_root(writer, (HprofRoot){.object = address_of(sample, sample->handles.items[i]),
                                             .tag = HANDLES[i % COUNT_OF(HANDLES)]});
    hprof_write_root(writer, (HprofRoot){.object = DANGLING_ADDRESS, .tag = HPROF_ROOT_JNI_GLOBAL});
}

static void write_names_and_traces(const Sample *sample, HprofWriter *writer) {
    for (HprofId i = FIELD; i < CLASS_NAMES; i++)
        hprof_write_symbol(writer, i, SYMBOLS[i], strlen(SYMBOLS[i]));
    for (SampleClassId i = 0; i < SAMPLE_CLASS_COUNT; i++) {
        hprof_write_symbol(writer, CLASS_NAMES + i, SAMPLE_CLASSES[i].name, strlen(SAMPLE_CLASSES[i].name));
        hprof_write_load_class(writer, i + 1, address_of(sample, i), CLASS_NAMES + i);
    }
    static const HprofId FRAMES[] = {1, 1, 1, 1};
    hprof_write_frame(writer, &(HprofFrame){.id = 1, .method = FIELD, .class_serial = PAIR_CLASS + 1});
    for (uint32_t i = 0; i < sample->threads.count; i++)
        hprof_write_trace(writer, i + 1, i + 1, FRAMES, sample->threads.items[i].frame_count);
}

void sample_write(Sample *sample, AddressOrder order, const char *path) {
    assign_addresses(sample, order);
    FILE *file = fopen(path, "w");
    HprofWriter *writer = hprof_writer_create(file, sample->id_bytes, 0);
    write_names_and_traces(sample, writer);
    // Writers differ in where they put the classes and the roots.
    NodeId classes_at = sample_random(sample, 2) ? 0 : random_node(sample), roots_at = random_node(sample);
    for (NodeId id = 0; id < sample->nodes.count; id++) {
        for (SampleClassId i = SAMPLE_CLASS_COUNT; id == classes_at && i-- > 0;)
            write_class(sample, i, writer);
        if (id >= SAMPLE_CLASS_COUNT) write_object(sample, id, writer);
        if (id == roots_at) write_roots(sample, writer);
    }
    hprof_write_end(writer);
    hprof_writer_destroy(writer);
    fclose(file);
}
