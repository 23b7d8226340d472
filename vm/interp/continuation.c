// Continuations, which virtual threads are made of. One that yields has its frames copied into a StackChunk.
//
// As on HotSpot, a chunk is one object in the heap. After its fields come the references of the frames, where
// the collector sees them; then the frame records, innermost first; and then the slots. The field `bottom`
// counts the frames, and is 0 while they are on a thread's stack.
#include "vm/interp/steps.h"

#include "vm/gc/history.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/loader.h"

#include <string.h>

typedef struct {
    const Step *pc;
    Method *method;
    size_t first_slot;
} SavedFrame;

static size_t ref_capacity(const Object *chunk) {
    return FIELD(uint32_t, chunk, offsets.StackChunk_vmRefs);
}

static size_t ref_offset(size_t index) {
    return known.StackChunk->instance_size + index * sizeof(Ref);
}

static size_t frame_count(const Object *chunk) {
    return chunk ? FIELD(uint32_t, chunk, offsets.StackChunk_bottom) : 0;
}

static SavedFrame *saved_frames(const Object *chunk) {
    return object_at(chunk, round_up(ref_offset(ref_capacity(chunk)), sizeof(Value)));
}

static Value *saved_slots(const Object *chunk) {
    return (Value *)(saved_frames(chunk) + frame_count(chunk));
}

// The innermost frame is doYield's, which has no slots of its own.
static size_t slot_count(const Object *chunk) {
    return saved_frames(chunk)->first_slot;
}

// The size follows from the field `size` as on HotSpot, whose chunks have a bit for each four bytes besides.
static Object *chunk_new(Thread *thread, size_t refs, size_t bytes) {
    size_t words = (round_up(refs * sizeof(Ref), sizeof(Value)) + bytes) / sizeof(Value),
           size = known.StackChunk->instance_size + (words + round_up(words * 2, 64) / 64) * sizeof(Value);
    Object *chunk = object_allocate(thread, known.StackChunk, size);
    if (!chunk) return NULL;
    FIELD(uint32_t, chunk, offsets.StackChunk_vmSize) = (uint32_t)size;
    FIELD(uint32_t, chunk, offsets.StackChunk_vmRefs) = (uint32_t)refs;
    FIELD(uint32_t, chunk, offsets.StackChunk_size) = (uint32_t)words;
    return chunk;
}

static bool has_room(const Object *chunk, size_t refs, size_t bytes) {
    return chunk && refs <= ref_capacity(chunk) &&
           (char *)saved_frames(chunk) + bytes <= (char *)chunk + object_size(chunk);
}

typedef struct {
    Object *chunk; // NULL while references are only counted.
    size_t count;
} Transfer;

static void save_ref(Transfer *transfer, const Object *object) {
    if (transfer->chunk) ref_store(transfer->chunk, ref_offset(transfer->count), object);
    transfer->count++;
}

static void save_slot(Object **slot, __attribute__((unused)) const Frame *frame, void *transfer) {
    save_ref(transfer, *slot);
}

// A frame keeps its class loaded, too.
static size_t save_refs(Frames frames, Object *chunk) {
    Transfer transfer = {chunk, 0};
    frames_visit(frames, save_slot, &transfer);
    FOR_EACH_FRAME (frame, &frames)
        if (!frame->method->owner->lifetime->permanent) save_ref(&transfer, frame->method->owner->mirror);
    return transfer.count;
}

// The slots still hold the old addresses, so the same ones are visited as when they were saved.
static void restore_slot(Object **slot, __attribute__((unused)) const Frame *frame, void *context) {
    Transfer *transfer = context;
    *slot = ref_load(transfer->chunk, ref_offset(transfer->count++));
}

static bool freeze(Thread *thread, const Mount *mount) {
    Frames frames = {thread->frame, mount->entry - 1};
    const Value *base = frames.frames_end->slots;
    size_t count = (size_t)(frames.frames_end - frames.frame), refs = save_refs(frames, NULL),
           slot_bytes = (size_t)(frames.frame->slots - base) * sizeof(Value),
           bytes = count * sizeof(SavedFrame) + slot_bytes;
    Object *chunk = ref_load(mount->entry->slots[0].ref, offsets.Continuation_tail);
    if (!has_room(chunk, refs, bytes) && !(chunk = chunk_new(thread, refs, bytes))) return false;
    ref_store(mount->entry->slots[0].ref, offsets.Continuation_tail, chunk);
    FIELD(uint32_t, chunk, offsets.StackChunk_bottom) = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        saved_frames(chunk)[i] =
            (SavedFrame){frames.frame[i].pc, frames.frame[i].method, (size_t)(frames.frame[i].slots - base)};
    memcpy(saved_slots(chunk), base, slot_bytes);
    save_refs(frames, chunk);
    return true;
}

static Frames unpack(Object *chunk, Value *base, Frame *end) {
    Frames frames = {end - frame_count(chunk), end};
    memcpy(base, saved_slots(chunk), slot_count(chunk) * sizeof(Value));
    for (size_t i = 0; i < frame_count(chunk); i++) {
        const SavedFrame *saved = &saved_frames(chunk)[i];
        frames.frame[i] = (Frame){saved->pc, base + saved->first_slot, saved->method};
    }
    frames_visit(frames, restore_slot, &(Transfer){chunk, 0});
    return frames;
}

static bool fits(const Object *chunk, const Value *base, const Frame *end) {
    size_t room = (size_t)((const char *)end - (const char *)base), count = frame_count(chunk);
    for (size_t i = 0; i < count; i++) {
        const SavedFrame *saved = &saved_frames(chunk)[i];
        if ((saved->first_slot + saved->method->frame_slots) * sizeof(Value) + (count - i) * sizeof(Frame) >
            room)
            return false;
    }
    return true;
}

// The interpreter starts the innermost frame anew, and so calls continuation_yield once more.
static void resume(Thread *thread, Mount *mount) {
    Object *chunk = history_use(ref_load(mount->entry->slots[0].ref, offsets.Continuation_tail));
    Frame *boundary = interp_write_boundary(thread, 0);
    if (!boundary) return;
    if (!fits(chunk, boundary->slots, boundary)) {
        throw_stack_overflow(thread);
        return;
    }
    thread->frame = unpack(chunk, boundary->slots, boundary).frame;
    for (size_t i = 0; i < ref_capacity(chunk); i++) ref_store(chunk, ref_offset(i), NULL);
    FIELD(uint32_t, chunk, offsets.StackChunk_bottom) = 0;
    mount->resuming = true;
    interpret(thread);
    thread->frame = mount->entry;
}

void continuation_enter(Thread *thread, bool resumes, bool is_virtual) {
    Mount mount = {.outer = thread->mount,
                   .entry = thread->frame,
                   .virtual_thread = is_virtual ? handle_new(thread, thread->current) : NULL,
                   .monitors = thread->monitors};
    thread->mount = &mount;
    if (resumes)
        resume(thread, &mount);
    else
        CALL(thread, known.Continuation, "enter", NULL, mount.entry->slots[0], of_int(false));
    thread->mount = mount.outer;
    if (mount.yielded) exception_take(thread);
}

Pinning continuation_pinning(const Thread *thread) {
    const Mount *mount = thread->mount;
    if (mount->pins) return PINNED_ON_REQUEST;
    if (thread->monitors != mount->monitors) return PINNED_BY_MONITOR;
    for (const Frame *frame = thread->frame; frame < mount->entry - 1; frame++)
        if (!frame->method) return PINNED_BY_NATIVE;
    return PINNED_NOT;
}

Pinning continuation_yield(Thread *thread) {
    Mount *mount = thread->mount;
    if (mount->resuming) {
        mount->resuming = false;
        return PINNED_NOT;
    }
    Pinning pinning = continuation_pinning(thread);
    if (pinning || !freeze(thread, mount)) return pinning;
    // With its frames gone, any exception makes the interpreter return to continuation_enter at once.
    mount->yielded = true;
    thread->frame = mount->entry - 1;
    thread->exception = mount->entry->slots[0].ref;
    return PINNED_NOT;
}

bool continuation_has_frames(const Object *continuation) {
    return continuation && frame_count(ref_load(continuation, offsets.Continuation_tail));
}

void *continuation_copy_frames(const Object *continuation, Frames *frames) {
    *frames = (Frames){0};
    if (!continuation_has_frames(continuation)) return NULL;
    Object *chunk = ref_load(continuation, offsets.Continuation_tail);
    size_t size = slot_count(chunk) * sizeof(Value) + frame_count(chunk) * sizeof(Frame);
    char *memory = memory_new(size, 1);
    *frames = unpack(chunk, (Value *)memory, (Frame *)(memory + size));
    frames->frame++; // That of doYield is the VM's own.
    return memory;
}
