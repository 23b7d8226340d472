#include "analyzer/gclog/blocks.h"

#include "analyzer/jfr/reader.h"

// What web pages, tickets, JSON and Windows make of a collector's plain text. A mark of byte order just goes.
static const struct {
    GcWord escaped;
    char plain;
} ESCAPES[] = {
    {GC_WORD("&gt;"), '>'},      {GC_WORD("&amp;gt;"), '>'},  {GC_WORD("&#62;"), '>'},
    {GC_WORD("&#x3e;"), '>'},    {GC_WORD("&#x3E;"), '>'},    {GC_WORD("\\u003e"), '>'},
    {GC_WORD("\\u003E"), '>'},   {GC_WORD("&lt;"), '<'},      {GC_WORD("\\u003c"), '<'},
    {GC_WORD("&quot;"), '"'},    {GC_WORD("&#34;"), '"'},     {GC_WORD("&nbsp;"), ' '},
    {GC_WORD("&#160;"), ' '},    {GC_WORD("\xc2\xa0"), ' '},  {GC_WORD("\xa0"), ' '},
    {GC_WORD("\xff\xfe"), '\0'}, {GC_WORD("\xfe\xff"), '\0'}, {GC_WORD("\xef\xbb\xbf"), '\0'},
};

static size_t unescape(GcBlocks *blocks, size_t size) {
    char *to = blocks->buffer;
    for (GcText text = {to, to + size}; text.at < text.end;) {
        char c = *text.at;
        size_t row = c == '&' || c == '\\' || (unsigned char)c > 0x7f ? 0 : COUNT_OF(ESCAPES);
        while (row < COUNT_OF(ESCAPES) && !gc_scan_word(&text, ESCAPES[row].escaped)) row++;
        if (row == COUNT_OF(ESCAPES)) {
            *to++ = *text.at++;
            continue;
        }
        blocks->is_escaped = true;
        if (ESCAPES[row].plain) *to++ = ESCAPES[row].plain;
    }
    return (size_t)(to - blocks->buffer);
}

// All that a collector writes is ASCII, so without its zeros UTF-16 reads like UTF-8, also where a shell has
// appended the one to the other. The same removes the hole that rotation by truncating leaves.
static void drop_zeros(GcBlocks *blocks) {
    char *to = memchr(blocks->buffer, '\0', blocks->filled);
    if (!to) return;
    for (const char *from = to; from < blocks->buffer + blocks->filled; from++)
        if (*from) *to++ = *from;
    blocks->filled = (size_t)(to - blocks->buffer);
    blocks->is_escaped = true;
}

static bool read_more(GcBlocks *blocks, Error *error) {
    size_t room = GC_BLOCK_SIZE - blocks->filled, count;
    if (!stream_read(blocks->stream, blocks->buffer + blocks->filled, room, &count, error)) return false;
    blocks->ended = count < room;
    blocks->filled += count;
    return true;
}

static bool fill(GcBlocks *blocks, Error *error) {
    while (!blocks->ended && blocks->filled < GC_BLOCK_SIZE / 2) {
        if (!read_more(blocks, error)) return false;
        drop_zeros(blocks);
    }
    return true;
}

// Lines of one log start alike but for their numbers, and the rest of a wrapped line does not.
bool gc_line_goes_on(GcText line, GcText following) {
    enum { COMPARED = 4 };
    for (int i = 0; i < COMPARED && following.at < following.end; i++) {
        int64_t number;
        if (gc_scan_integer(&line, &number) ? !gc_scan_integer(&following, &number)
                                            : line.at == line.end || *line.at++ != *following.at++)
            return true;
    }
    return false;
}

GcText gc_lines_unwrap(GcText text, size_t width, char *to) {
    const char *start = to, *line_start = to;
    while (text.at < text.end) {
        GcText piece = gc_take_line(&text);
        bool has_end = piece.end < text.at;
        memmove(to, piece.at, gc_text_length(piece));
        to += gc_text_length(piece);
        if (gc_text_length(piece) == width && gc_line_goes_on((GcText){line_start, to}, text)) continue;
        if (has_end) *to++ = '\n';
        line_start = to;
    }
    return (GcText){start, to};
}

// The end of the last line that is surely whole.
static size_t block_end(const GcBlocks *blocks, size_t size) {
    const char *start = blocks->buffer, *end = memrchr(start, '\n', size);
    while (end && blocks->width > 0) {
        const char *before = memrchr(start, '\n', (size_t)(end - start));
        if (!before || (size_t)(end - before) <= blocks->width) break;
        end = before;
    }
    return end ? (size_t)(end + 1 - start) : size;
}

static void cut_block(GcBlocks *blocks, bool is_first) {
    char *start = blocks->buffer;
    for (size_t i = 0; blocks->has_returns_only && i < blocks->filled; i++)
        if (start[i] == '\r') start[i] = '\n';
    size_t size = blocks->taken = blocks->ended ? blocks->filled : block_end(blocks, blocks->filled);
    // The rarer escapes are looked for only at the start, which is enough where a tool has made them.
    bool has_escape = blocks->is_escaped;
    for (const char *first = is_first ? "&\xc2\\\xa0\xef" : "&\xc2"; *first && !has_escape; first++)
        has_escape = memchr(start, *first, size) != NULL;
    if (has_escape) size = unescape(blocks, size);
    blocks->text = (GcText){start, start + size};
    if (blocks->width > 0) blocks->text = gc_lines_unwrap(blocks->text, blocks->width, start);
}

bool gc_blocks_open(GcBlocks *blocks, Stream *stream, Error *error) {
    *blocks = (GcBlocks){.stream = stream, .buffer = memory_new(GC_BLOCK_SIZE, 1)};
    if (!read_more(blocks, error)) return false;
    blocks->text = (GcText){blocks->buffer, blocks->buffer + blocks->filled};
    blocks->is_recording = jfr_is_recognised(blocks->buffer, blocks->filled);
    return true;
}

bool gc_blocks_first(GcBlocks *blocks, Error *error) {
    drop_zeros(blocks);
    if (!fill(blocks, error)) return false;
    // A line end at the very end is an editor's, and says nothing about the others.
    size_t searched = blocks->filled - (blocks->filled > 0);
    blocks->has_returns_only =
        !memchr(blocks->buffer, '\n', searched) && memchr(blocks->buffer, '\r', searched);
    cut_block(blocks, true);
    return true;
}

void gc_blocks_unwrap(GcBlocks *blocks, size_t width) {
    char *start = blocks->buffer;
    size_t size = gc_text_length(blocks->text);
    blocks->width = width;
    // A last line that may go on is given back, for the next block.
    size_t kept = blocks->ended ? size : block_end(blocks, size);
    blocks->taken -= size - kept;
    memmove(start + blocks->taken, start + kept, size - kept);
    blocks->text = gc_lines_unwrap((GcText){start, start + kept}, width, start);
}

bool gc_blocks_next(GcBlocks *blocks, Error *error) {
    if (blocks->is_reversed) {
        GcExtent next =
            blocks->reversed.count ? blocks->reversed.items[--blocks->reversed.count] : (GcExtent){0};
        blocks->text = (GcText){blocks->buffer, blocks->buffer + (next.end - next.start)};
        return gc_scratch_read(&blocks->scratch, next, blocks->buffer, error);
    }
    blocks->filled -= blocks->taken;
    memmove(blocks->buffer, blocks->buffer + blocks->taken, blocks->filled);
    if (!fill(blocks, error)) return false;
    cut_block(blocks, false);
    return true;
}

GcText gc_lines_reverse(GcText text, char *to, uint64_t *lines) {
    // The last line may gain a line end.
    char *end = to + gc_text_length(text) + 1, *at = end;
    for (; text.at < text.end; ++*lines) {
        GcText line = gc_take_line(&text);
        *--at = '\n';
        at -= gc_text_length(line);
        memcpy(at, line.at, gc_text_length(line));
    }
    return (GcText){at, end};
}

bool gc_blocks_reverse(GcBlocks *blocks, Error *error) {
    char *turned = memory_new(GC_BLOCK_SIZE + 1, 1);
    bool ok = true;
    while (ok && blocks->text.at < blocks->text.end) {
        GcText text = gc_lines_reverse(blocks->text, turned, &blocks->lines);
        ARRAY_PUSH(&blocks->reversed,
                   (GcExtent){blocks->scratch.size, blocks->scratch.size + gc_text_length(text)});
        ok = gc_scratch_append(&blocks->scratch, text, error) && gc_blocks_next(blocks, error);
    }
    free(blocks->buffer);
    blocks->buffer = turned;
    blocks->is_reversed = true;
    return ok && gc_blocks_next(blocks, error);
}

void gc_blocks_close(GcBlocks *blocks) {
    stream_close(blocks->stream);
    gc_scratch_close(&blocks->scratch);
    free(blocks->reversed.items);
    free(blocks->buffer);
    *blocks = (GcBlocks){0};
}
