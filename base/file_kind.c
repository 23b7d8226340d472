#include "base/file_kind.h"

#include "base/archive.h"
#include "base/memory.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

// In a program's own output, the first GC line may come late.
enum { SEARCHED_BYTES = 16 << 20, BLOCK_BYTES = 256 * 1024, OVERLAP_BYTES = 64 };

#define MAGIC(text) text, sizeof(text) - 1

static const struct {
    size_t offset;
    const char *bytes;
    size_t size;
    FileKind kind;
} MAGICS[] = {
    {0, MAGIC("JAVA PROFILE"), FILE_HEAP_DUMP},
    {0, MAGIC("\034\0\0\0\0"), FILE_HEAP_DUMP}, // the segment with which a part (.p0) starts
    {2, MAGIC("portable heap dump"), FILE_HEAP_DUMP},
    {16, MAGIC("\4\0"), FILE_HEAP_DUMP}, // the type of an ELF core file
    {68, MAGIC("HSFT"), FILE_INDEX},     // SQLite's application id
    {0, MAGIC("{\"format\":\"heapsift-gc\""), FILE_EVENT_LOG},
    {0, MAGIC("FLR\0"), FILE_RECORDING},
    {0, MAGIC("7z\274\257"), FILE_ARCHIVE},
    {0, MAGIC("\4\"M\030"), FILE_ARCHIVE}, // LZ4
};

// Each starts with a fixed word. After that, '#' stands for one or more digits.
static const char *const GC_LOG_SIGNS[] = {
    "GC(#) ",  "[gc]",        "[gc ",    "[gc,",       "[GC (",      "[GC [",
    "[GC #",   "[GC pause",   "[GC#",    "[GC--",      "[Full GC",   "[Incremental GC",
    "[ParNew", "[PSYoungGen", "[DefNew", "<verbosegc", "<gc-start ", "CommandLine flags: -"};

static bool matches(const char *text, const char *sign) {
    for (; *sign; sign++) {
        if (*sign == '#' ? !isdigit((unsigned char)*text) : *text != *sign) return false;
        text += *sign == '#' ? strspn(text, "0123456789") : 1;
    }
    return true;
}

static bool has_gc_line(const char *text) {
    for (const char *at = text; (at = strpbrk(at, "[<GC")); at++)
        for (size_t i = 0; i < COUNT_OF(GC_LOG_SIGNS); i++)
            if (matches(at, GC_LOG_SIGNS[i])) return true;
    return false;
}

// Without its zeros, UTF-16 reads as ASCII. Returns the new length.
static size_t drop_zeros(char *text, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (text[i]) text[kept++] = text[i];
    text[kept] = '\0';
    return kept;
}

// `block` holds the stream's first `count` bytes.
static FileKind search_text(Stream *stream, char *block, size_t count) {
    Error ignored;
    for (size_t searched = 0, kept = 0; count > 0 && searched < SEARCHED_BYTES; searched += BLOCK_BYTES) {
        size_t length = drop_zeros(block, kept + count);
        if (has_gc_line(block))
            return searched == 0 && strstr(block, " (heapsift-vm ") ? FILE_VM_GC_LOG : FILE_GC_LOG;
        kept = MIN(length, OVERLAP_BYTES);
        memmove(block, block + length - kept, kept);
        if (!stream_read(stream, block + kept, BLOCK_BYTES, &count, &ignored)) break;
    }
    return FILE_OTHER;
}

static FileKind recognise(Stream *stream, char *block) {
    size_t count;
    Error ignored;
    if (!stream_read(stream, block, BLOCK_BYTES, &count, &ignored) && count == 0) return FILE_UNREADABLE;
    bool is_database = count >= sizeof "SQLite format 3" && strcmp(block, "SQLite format 3") == 0;
    for (size_t i = 0; i < COUNT_OF(MAGICS); i++)
        if (MAGICS[i].offset + MAGICS[i].size <= count && is_database == (MAGICS[i].kind == FILE_INDEX) &&
            memcmp(block + MAGICS[i].offset, MAGICS[i].bytes, MAGICS[i].size) == 0)
            return MAGICS[i].kind;
    if (is_database) return FILE_OTHER;
    return archive_is_recognised(block, count) ? FILE_ARCHIVE : search_text(stream, block, count);
}

FileKind file_kind_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return FILE_OTHER;
    Error ignored;
    Stream *stream = stream_open(strcmp(path, "-") == 0 ? "./-" : path, &ignored);
    if (!stream) return FILE_UNREADABLE;
    char *block = memory_new(OVERLAP_BYTES + BLOCK_BYTES + 1, 1);
    FileKind kind = recognise(stream, block);
    free(block);
    stream_close(stream);
    return kind;
}

const char *file_kind_name(FileKind kind) {
    switch (kind) {
    case FILE_HEAP_DUMP: return "a heap dump";
    case FILE_INDEX: return "an index";
    case FILE_GC_LOG:
    case FILE_VM_GC_LOG: return "a GC log";
    case FILE_EVENT_LOG: return "a GC event log";
    case FILE_RECORDING: return "a flight recording";
    case FILE_ARCHIVE: return "an archive";
    case FILE_UNREADABLE: return "a file that cannot be read";
    default: return "a file";
    }
}
