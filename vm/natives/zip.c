// java.util.zip, on zlib. These do not block, so they work on the heap's own bytes.
#include "vm/natives/natives.h"

#include <zlib.h>

enum { MEMORY_LEVEL = 8, COUNT_BITS = 31 };

// Walks a native's arguments, where a range of bytes is an array, an offset and a length, or an address and a
// length.
typedef struct {
    const char *parameter;
    const Value *value;
} Arguments;

static Value take(Arguments *arguments) {
    Value value = *arguments->value;
    arguments->value += type_slots(*arguments->parameter);
    arguments->parameter = descriptor_skip(arguments->parameter);
    return value;
}

static Bytef *take_range(Arguments *arguments, uInt *length) {
    bool in_heap = *arguments->parameter == '[';
    Value base = take(arguments);
    Bytef *start =
        in_heap ? ELEMENTS(Bytef, history_use(base.ref)) + take(arguments).i : native_address(base);
    *length = (uInt)take(arguments).i;
    return start;
}

static Arguments arguments_of(const Thread *thread, const Value *args) {
    const Method *method = thread->frame->method;
    return (Arguments){method->descriptor + 1, method->flags & ACC_STATIC ? args : args + 1};
}

static z_stream *take_stream_and_ranges(Arguments *arguments) {
    z_stream *stream = native_address(take(arguments));
    stream->next_in = take_range(arguments, &stream->avail_in);
    stream->next_out = take_range(arguments, &stream->avail_out);
    return stream;
}

// The counts of bytes read and written and two flags, packed as the class library expects.
static Value progress(const z_stream *before, const z_stream *after, bool finished, bool again) {
    return of_int((int64_t)((before->avail_in - after->avail_in) |
                            (uint64_t)(before->avail_out - after->avail_out) << COUNT_BITS |
                            (uint64_t)finished << 2 * COUNT_BITS | (uint64_t)again << (2 * COUNT_BITS + 1)));
}

static z_stream *new_stream(void) {
    z_stream *stream = native_memory_resize(NULL, sizeof *stream);
    if (!stream) memory_exhausted(sizeof *stream);
    return memset(stream, 0, sizeof *stream);
}

static Value opened(Thread *thread, z_stream *stream, int status) {
    if (status == Z_OK) return of_address(stream);
    native_memory_free(stream);
    return THROW(status == Z_MEM_ERROR ? "OutOfMemoryError" : "IllegalArgumentException", NULL);
}

NATIVE(inflater_open) {
    z_stream *stream = new_stream();
    return opened(thread, stream, inflateInit2(stream, args[0].i ? -MAX_WBITS : MAX_WBITS));
}

NATIVE(deflater_open) {
    z_stream *stream = new_stream();
    return opened(thread, stream,
                  deflateInit2(stream, args[0].i, Z_DEFLATED, args[2].i ? -MAX_WBITS : MAX_WBITS,
                               MEMORY_LEVEL, args[1].i));
}

NATIVE(inflate_range) {
    Arguments arguments = arguments_of(thread, args);
    z_stream *stream = take_stream_and_ranges(&arguments), before = *stream;
    int status = inflate(stream, Z_SYNC_FLUSH);
    if (status == Z_MEM_ERROR) return THROW("OutOfMemoryError", NULL);
    if (status != Z_DATA_ERROR)
        return progress(&before, stream, status == Z_STREAM_END, status == Z_NEED_DICT);
    native_set(args[0].ref, "inputConsumed", of_int(before.avail_in - stream->avail_in));
    native_set(args[0].ref, "outputConsumed", of_int(before.avail_out - stream->avail_out));
    return THROW("java/util/zip/DataFormatException", "%s", stream->msg ? stream->msg : "invalid data");
}

NATIVE(deflate_range) {
    Arguments arguments = arguments_of(thread, args);
    z_stream *stream = take_stream_and_ranges(&arguments), before = *stream;
    int flush = take(&arguments).i, settings = take(&arguments).i;
    bool changes = settings & 1;
    int status = changes ? deflateParams(stream, settings >> 3, settings >> 1 & 3) : deflate(stream, flush);
    return progress(&before, stream, status == Z_STREAM_END, changes && status == Z_BUF_ERROR);
}

static Value set_dictionary(Thread *thread, const Value *args, int (*set)(z_stream *, const Bytef *, uInt)) {
    Arguments arguments = arguments_of(thread, args);
    z_stream *stream = native_address(take(&arguments));
    uInt length;
    const Bytef *dictionary = take_range(&arguments, &length);
    return set(stream, dictionary, length) == Z_OK ? NOTHING : THROW("IllegalArgumentException", NULL);
}

NATIVE(inflater_dictionary) {
    return set_dictionary(thread, args, inflateSetDictionary);
}

NATIVE(deflater_dictionary) {
    return set_dictionary(thread, args, deflateSetDictionary);
}

NATIVE(stream_checksum) {
    return of_int((int32_t)((z_stream *)native_address(args[0]))->adler);
}

NATIVE(inflater_reset) {
    inflateReset(native_address(args[0]));
    return NOTHING;
}

NATIVE(deflater_reset) {
    deflateReset(native_address(args[0]));
    return NOTHING;
}

NATIVE(inflater_close) {
    inflateEnd(native_address(args[0]));
    native_memory_free(native_address(args[0]));
    return NOTHING;
}

NATIVE(deflater_close) {
    deflateEnd(native_address(args[0]));
    native_memory_free(native_address(args[0]));
    return NOTHING;
}

// After the checksum so far comes one byte, or an array or an address with an offset and a length.
static Value update_checksum(const Thread *thread, const Value *args,
                             uLong (*update)(uLong, const Bytef *, uInt)) {
    char source = thread->frame->method->descriptor[2];
    if (source == 'I') return of_int((int32_t)update((uint32_t)args[0].i, &(Bytef){(Bytef)args[1].i}, 1));
    const Bytef *start = source == '[' ? ELEMENTS(Bytef, history_use(args[1].ref)) : native_address(args[1]);
    const Value *range = args + 1 + type_slots(source);
    return range[1].i ? of_int((int32_t)update((uint32_t)args[0].i, start + range[0].i, (uInt)range[1].i))
                      : args[0];
}

NATIVE(update_crc) {
    return update_checksum(thread, args, crc32);
}

NATIVE(update_adler) {
    return update_checksum(thread, args, adler32);
}

const Native ZIP_NATIVES[] = {
    {.name = "java/util/zip/Inflater"},
    {"init", inflater_open},
    {"inflateBytesBytes", inflate_range},
    {"inflateBytesBuffer", inflate_range},
    {"inflateBufferBytes", inflate_range},
    {"inflateBufferBuffer", inflate_range},
    {"setDictionary", inflater_dictionary},
    {"setDictionaryBuffer", inflater_dictionary},
    {"getAdler", stream_checksum},
    {"reset", inflater_reset},
    {"end", inflater_close},
    {.name = "java/util/zip/Deflater"},
    {"init", deflater_open},
    {"deflateBytesBytes", deflate_range},
    {"deflateBytesBuffer", deflate_range},
    {"deflateBufferBytes", deflate_range},
    {"deflateBufferBuffer", deflate_range},
    {"setDictionary", deflater_dictionary},
    {"setDictionaryBuffer", deflater_dictionary},
    {"getAdler", stream_checksum},
    {"reset", deflater_reset},
    {"end", deflater_close},
    {.name = "java/util/zip/CRC32"},
    {"update", update_crc},
    {"updateBytes0", update_crc},
    {"updateByteBuffer0", update_crc},
    {.name = "java/util/zip/Adler32"},
    {"update", update_adler},
    {"updateBytes", update_adler},
    {"updateByteBuffer", update_adler},
    {0},
};
