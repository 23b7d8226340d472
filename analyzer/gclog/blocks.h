// A log file as blocks of whole lines, however it was compressed, encoded or escaped.
#pragma once

#include "analyzer/gclog/scratch.h"
#include "base/memory.h"
#include "base/stream.h"

enum { GC_BLOCK_SIZE = 256 << 10 };

typedef struct {
    Stream *stream;
    GcText text;       // The current block: empty at the end of the file.
    bool is_recording; // It is a flight recording, and `text` stays its first bytes.
    bool is_reversed;  // The lines come last first.
    uint64_t lines;    // Of the whole file, if so.
    // The rest is private.
    char *buffer;
    size_t filled, taken; // The block was made of the first `taken` bytes.
    size_t width;         // At which lines were wrapped, or 0.
    bool ended, is_escaped, has_returns_only;
    GcScratch scratch;
    ARRAY(GcExtent) reversed; // The blocks that are still to come, the next one last.
} GcBlocks;

// Reads the first bytes as they are into `text`, so that the caller can tell what kind of file it is. The
// blocks own the stream. Close them whether or not this succeeds.
bool gc_blocks_open(GcBlocks *blocks, Stream *stream, Error *error);
// Moves to the first block, and then to each next one. A line longer than a block, which no collector writes,
// comes in pieces.
bool gc_blocks_first(GcBlocks *blocks, Error *error);
bool gc_blocks_next(GcBlocks *blocks, Error *error);
void gc_blocks_close(GcBlocks *blocks);

// Each of these applies to the first block, which must be the current one, and to all that follow.
void gc_blocks_unwrap(GcBlocks *blocks, size_t width);
bool gc_blocks_reverse(GcBlocks *blocks, Error *error);

// Takes the next line off a block, without its line end.
static inline GcText gc_take_line(GcText *text) {
    const char *end = memchr(text->at, '\n', gc_text_length(*text));
    GcText line = {text->at, end ? end : text->end};
    text->at = end ? end + 1 : text->end;
    if (line.end > line.at && line.end[-1] == '\r') line.end--;
    return line;
}

// Whether a line of full width goes on in the text that follows it, rather than ending there by chance.
bool gc_line_goes_on(GcText line, GcText following);
// Writes the lines last first into `to`, which needs one byte more than the text, and adds up their number.
GcText gc_lines_reverse(GcText text, char *to, uint64_t *lines);
// Joins the lines that were wrapped at `width`, and returns the result. `to` may be the text's own start.
GcText gc_lines_unwrap(GcText text, size_t width, char *to);
