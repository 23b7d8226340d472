#include "analyzer/gclog/blocks.h"

#include "base/memory.h"

enum { BLOCK_SIZE = 256 << 10 };

static const struct {
    GcWord magic;
    const char *what;
} OTHER_FILES[] = {
    {GC_WORD("JAVA PROFILE "), "a heap dump, not a GC log"},
    {GC_WORD("PK\x03\x04"), "a zip archive: unpack it and give the logs inside"},
    {GC_WORD("BZh9"), "compressed with bzip2: unpack it, or pipe it in with bzcat"},
    {GC_WORD("\3757zXZ"), "compressed with xz: unpack it, or pipe it in with xzcat"},
};

// PowerShell redirects output as UTF-16. All that a collector writes is ASCII, so one byte a unit is enough.
static size_t narrow(char *text, size_t size, int low_byte) {
    for (size_t i = 0; i < size / 2; i++) text[i] = text[2 * i + 1 - low_byte] ? '?' : text[2 * i + low_byte];
    return size / 2;
}

static bool fill(GcBlocks *blocks, Error *error) {
    size_t room = (BLOCK_SIZE - blocks->filled) & ~(size_t)1, count;
    char *next = blocks->buffer + blocks->filled;
    if (!stream_read(blocks->stream, next, room, &count, error)) return false;
    blocks->ended = count < room;
    blocks->filled += blocks->low_byte < 0 ? count : narrow(next, count, blocks->low_byte);
    return true;
}

// A log that was copied from a web page or a ticket has no-break spaces.
static void replace_no_break_spaces(GcBlocks *blocks) {
    const char *from = memchr(blocks->buffer, '\xc2', blocks->filled), *end = blocks->buffer + blocks->filled;
    if (!from) return;
    char *to = blocks->buffer + (from - blocks->buffer);
    while (from < end) {
        bool no_break = end - from > 1 && from[0] == '\xc2' && from[1] == '\xa0';
        *to++ = no_break ? ' ' : *from;
        from += no_break ? 2 : 1;
    }
    blocks->filled = (size_t)(to - blocks->buffer);
}

static void cut_block(GcBlocks *blocks) {
    replace_no_break_spaces(blocks);
    const char *last = blocks->ended ? NULL : memrchr(blocks->buffer, blocks->line_end, blocks->filled);
    blocks->text = (GcText){blocks->buffer, last ? last + 1 : blocks->buffer + blocks->filled};
}

bool gc_blocks_open(GcBlocks *blocks, const char *path, Error *error) {
    *blocks = (GcBlocks){.stream = stream_open(path, error), .low_byte = -1};
    if (!blocks->stream) return false;
    blocks->buffer = memory_new(BLOCK_SIZE, 1);
    if (!fill(blocks, error)) return false;
    GcText head = {blocks->buffer, blocks->buffer + blocks->filled};
    for (size_t i = 0; i < COUNT_OF(OTHER_FILES); i++)
        if (gc_scan_word(&head, OTHER_FILES[i].magic))
            return error_input(error, "%s is %s", stream_name(blocks->stream), OTHER_FILES[i].what);
    if (gc_scan(&head, "\xff\xfe") || gc_scan(&head, "\xfe\xff")) {
        blocks->low_byte = blocks->buffer[0] == '\xfe';
        blocks->filled = narrow(blocks->buffer, blocks->filled, blocks->low_byte);
        blocks->buffer[0] = ' ';
    } else if (gc_scan(&head, "\xef\xbb\xbf")) {
        memset(blocks->buffer, ' ', (size_t)(head.at - blocks->buffer));
    }
    // A line end at the very end is an editor's, and says nothing about the others.
    size_t searched = blocks->filled - (blocks->filled > 0);
    bool returns_only = !memchr(blocks->buffer, '\n', searched) && memchr(blocks->buffer, '\r', searched);
    blocks->line_end = returns_only ? '\r' : '\n';
    cut_block(blocks);
    return true;
}

bool gc_blocks_next(GcBlocks *blocks, Error *error) {
    blocks->filled -= (size_t)(blocks->text.end - blocks->buffer);
    memmove(blocks->buffer, blocks->text.end, blocks->filled);
    if (!blocks->ended && !fill(blocks, error)) return false;
    cut_block(blocks);
    return true;
}

void gc_blocks_close(GcBlocks *blocks) {
    stream_close(blocks->stream);
    free(blocks->buffer);
    *blocks = (GcBlocks){0};
}
