#include "hprof/header.h"

#include "base/memory.h"

#include <string.h>

#define GC_LOG "a GC log: read it with `heapsift gc`, or give it to `analyze` with --gc-log"

enum { ANYWHERE = -1, SIGN_BYTES = sizeof "JAVA PROFILE" - 1, VERSION_AT = sizeof HPROF_MAGIC - 1 };

static const struct {
    const char *sign;
    int offset;
    const char *what;
} LOOKALIKES[] = {
    {"portable heap dump", 2, "an OpenJ9 portable heap dump (PHD), which has no field names or roots"},
    {"\177ELF", 0,
     "a core file or a program: make a dump from a core with `jhsdb jmap --binaryheap --exe JAVA --core "
     "FILE`"},
    {"\317\372\355\376", 0,
     "a macOS core file or program: make a dump from a core with `jhsdb jmap --binaryheap`"},
    {"MDMP", 0, "a Windows core file (minidump): make a dump from it with `jhsdb jmap --binaryheap`"},
    {"7z\274\257", 0, "a 7-Zip archive: unpack it and name the dump inside"},
    {"FLR", 0, "a Flight Recorder file: take a dump with `jcmd PID GC.heap_dump FILE`"},
    {"Full thread dump", ANYWHERE, "a thread dump: take a heap dump with `jcmd PID GC.heap_dump FILE`"},
    {"[gc", ANYWHERE, GC_LOG},
    {"[GC", ANYWHERE, GC_LOG},
    {"[Full GC", ANYWHERE, GC_LOG},
    {"GC(", ANYWHERE, GC_LOG},
    {"CommandLine flags:", ANYWHERE, GC_LOG},
    {"<verbosegc", ANYWHERE, GC_LOG},
    {"HEAP DUMP BEGIN", ANYWHERE, "the hprof agent's text output: run the agent with format=b"},
    {"\034", 0, "perhaps a part (.p0, .p1) of an unfinished dump: name the main file beside it"},
};

static bool refuse_lookalike(const HprofFile *file, const uint8_t *bytes, size_t count, Error *error) {
    for (size_t i = 0; i < COUNT_OF(LOOKALIKES); i++) {
        const char *sign = LOOKALIKES[i].sign;
        size_t length = strlen(sign), offset = (size_t)LOOKALIKES[i].offset;
        bool found = LOOKALIKES[i].offset == ANYWHERE
                         ? memmem(bytes, count, sign, length) != NULL
                         : offset + length <= count && memcmp(bytes + offset, sign, length) == 0;
        if (found)
            return error_input(error, "%s: offset 0: not an HPROF heap dump; it is %s", file->name,
                               LOOKALIKES[i].what);
    }
    return error_input(error, "%s: offset 0: not an HPROF heap dump: it does not start with \"JAVA PROFILE\"",
                       file->name);
}

bool hprof_header_is_recognised(const uint8_t *bytes, size_t count) {
    return count >= SIGN_BYTES && memcmp(bytes, HPROF_MAGIC, SIGN_BYTES) == 0;
}

bool hprof_header_read(HprofFile *file, const uint8_t *bytes, size_t count, Error *error) {
    if (count == 0)
        return error_input(
            error, "%s: offset 0: the file is empty, as when the disk is full or the JVM ends while it dumps",
            file->name);
    if (memcmp(bytes, HPROF_MAGIC, MIN(count, SIGN_BYTES)) != 0)
        return refuse_lookalike(file, bytes, count, error);
    if (count < HPROF_HEADER_BYTES)
        return error_input(error, "%s: offset %zu: the dump is truncated inside its header", file->name,
                           count);
    uint8_t version = bytes[VERSION_AT];
    if (memcmp(bytes, HPROF_MAGIC, VERSION_AT) != 0 || version < '1' || version > '3')
        return error_input(
            error, "%s: offset 13: unknown HPROF version; heapsift reads 1.0.1, 1.0.2 and 1.0.3", file->name);
    if (bytes[VERSION_AT + 1] != 0)
        return error_input(error, "%s: offset %d: this is HPROF text; run the hprof agent with format=b",
                           file->name, VERSION_AT + 1);
    file->is_android = version == '3';
    file->has_segments = version != '1';
    file->id_bytes = hprof_u32(bytes + HPROF_ID_BYTES_AT);
    file->epoch_milliseconds = hprof_u64(bytes + HPROF_ID_BYTES_AT + 4);
    if (file->id_bytes != 4 && file->id_bytes != 8)
        return error_input(error, "%s: offset %d: the id size is %u, but must be 4 or 8", file->name,
                           HPROF_ID_BYTES_AT, file->id_bytes);
    return true;
}
