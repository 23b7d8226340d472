#include "analyzer/diagnose/request.h"

#include "analyzer/heap/threads.h"

// ZGC's pages, and the regions that G1 gives to large arrays, can be full with little more than half in use.
static bool had_room(const Situation *situation, const Findings *findings) {
    enum { LARGE_MEMBER = 256 << 10 };
    const GcTrend *trend = situation_trend(situation, AREA_HEAP);
    if (situation->heap_limit == 0 || situation->are_bytes_partial || situation_was_let_go(situation) ||
        (trend && trend->shape == GC_SHAPE_CLIMB &&
         (double)trend->end > ROOM_FOR_MORE * situation->heap_limit))
        return false;
    double members = findings->suspects.count ? suspect_seen(findings->suspects.items, SEEN_CONTENTS) : 0;
    bool wastes_room = situation->summary.reference_bytes == 8 ||
                       (members >= 16 && (double)findings->suspects.items->bytes / members >= LARGE_MEMBER);
    return situation_fullness(situation) <= (wastes_room ? ROOM_DESPITE_WASTE : ROOM_FOR_MORE);
}

// A large container that was being enlarged, or that the failing call holds, explains the failure by itself.
// What `main` only keeps behind a field is no more at hand than a static is.
static bool is_explained(const Heap *heap, const Situation *situation, const Findings *findings,
                         ObjectIndex thread) {
    for (const Suspect *other = findings->suspects.items;
         other < findings->suspects.items + findings->suspects.count; other++) {
        bool is_at_hand =
            situation->was_growing ||
            (other->lifetime == LIFETIME_FRAME && suspect_seen(other, SEEN_IN_FAILING_THREAD) > 0 &&
             (suspect_is_in_a_call(other) || threads_find_local(heap, thread, other->object)));
        if (other->area == AREA_HEAP && is_at_hand && (double)other->bytes >= situation->heap_limit / 8)
            return true;
    }
    return false;
}

void request_add(const Heap *heap, const Situation *situation, Findings *findings) {
    FailingStack failing = threads_failing_stack(heap);
    if (situation->area != AREA_HEAP || failing.count == 0 || !had_room(situation, findings)) return;
    const Frame *frame = frames_most_telling(heap, failing.frames, failing.count);
    // A suspect is shown with an object. Where the thread is lost, that is the frame's class.
    uint32_t thread = threads_out_of_memory(heap);
    ObjectIndex object = thread == NO_THREAD ? classes_find(&heap->classes, frame->class_name)
                                             : threads_stacks(heap)->threads.items[thread].object;
    if (object == NO_OBJECT || is_explained(heap, situation, findings, object)) return;
    Suspect request = {.area = AREA_HEAP,
                       .lifetime = LIFETIME_FRAME,
                       .owner = frame_method(heap, frame, &findings->arena),
                       .class_name = "",
                       .seen = observations_none(),
                       .object = object};
    observe(&request.seen, SEEN_REQUEST, situation->heap_limit - situation->strong_bytes,
            frame_text(heap, frame, &findings->arena));
    ARRAY_PUSH(&findings->suspects, request);
}
