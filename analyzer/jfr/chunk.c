#include "analyzer/jfr/chunk.h"

static bool index_pool(JfrChunk *chunk, JfrBytes *bytes) {
    const JfrType *type = jfr_types_find(&chunk->types, jfr_bytes_number(bytes));
    if (!type) return false;
    Map *constants = &chunk->constants[type - chunk->types.items];
    for (size_t count = jfr_bytes_count(bytes); count > 0 && !bytes->failed; count--) {
        uint64_t key = jfr_bytes_number(bytes);
        map_put_first(constants, key, (uint64_t)(bytes->at - chunk->checkpoints.items));
        jfr_skip_value(bytes, type);
    }
    return !bytes->failed;
}

static bool index_checkpoint(JfrChunk *chunk, JfrBytes *bytes) {
    // Its type, start and duration, the distance to the last one, and why it was written.
    for (int i = 0; i < 4; i++) jfr_bytes_number(bytes);
    jfr_bytes_byte(bytes);
    for (size_t pools = jfr_bytes_count(bytes); pools > 0; pools--)
        if (!index_pool(chunk, bytes)) return false;
    return !bytes->failed && bytes->at == bytes->end;
}

const char *jfr_chunk_prepare(JfrChunk *chunk) {
    const uint8_t *metadata = chunk->metadata.items;
    if (!jfr_types_parse(&chunk->types, (JfrBytes){.at = metadata, .end = metadata + chunk->metadata.count}))
        return "the description of its types makes no sense";
    chunk->constants = memory_new(chunk->types.count, sizeof *chunk->constants);
    for (size_t i = 0; i < chunk->types.count; i++)
        if (chunk->types.items[i].kind == JFR_STRING) chunk->string_type = &chunk->types.items[i];
    for (size_t done = 0; done < chunk->checkpoints.count;) {
        const uint8_t *start = chunk->checkpoints.items;
        JfrBytes bytes = {.at = start + done, .end = start + chunk->checkpoints.count};
        done += jfr_bytes_number(&bytes);
        bytes.end = start + done;
        if (!index_checkpoint(chunk, &bytes)) return "its constants do not fit their types";
    }
    return NULL;
}

void jfr_chunk_destroy(JfrChunk *chunk) {
    for (size_t i = 0; chunk->constants && i < chunk->types.count; i++) map_destroy(&chunk->constants[i]);
    free(chunk->constants);
    free(chunk->metadata.items);
    free(chunk->checkpoints.items);
    jfr_types_destroy(&chunk->types);
    *chunk = (JfrChunk){0};
}
