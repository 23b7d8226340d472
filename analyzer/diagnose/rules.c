#include "analyzer/diagnose/rules.h"

#define LEAK(rule, its_points) .name = #rule, .side = SIDE_LEAK, .points = (its_points)
#define NEEDED(rule, its_points) .name = #rule, .side = SIDE_NEEDED, .points = (its_points)

// What limits it for sure, and with that what only seems to.
#define LIMITED FACT_KNOWN_BOUND, FACT_AT_BOUND, FACT_EVICTS, FACT_FULL_ARRAY, FACT_KNOWN_NEED
#define MAYBE_LIMITED LIMITED, FACT_NAMED_BOUND, FACT_MAY_EVICT, FACT_ROUND_NUMBER
// Filling a table or a queue adds without removing too.
#define FILLING                                                                                              \
    FACT_BEING_INITIALIZED, FACT_BEING_LOADED, FACT_KNOWN_COUNT, FACT_FIXED_ARRAY, FACT_KNOWN_SIGN_OF_NEED,  \
        FACT_ONE_PER_CALL
#define BACKLOG FACT_TASK_BACKLOG, FACT_QUEUE_BACKLOG
#define NOT_GROWING FACT_FROM_THE_START, FACT_STOPPED_GROWING, FACT_DID_NOT_GROW, FACT_STAYS_LEVEL
// It has grown since the baseline, as a sound cache does.
#define WARMED_UP FACT_GREW_BEFORE_LEVEL, FACT_RECLAIMABLE
#define GROWN FACT_GREW, FACT_KEEPS_GROWING
// A cache that is still filling grows as steadily as a leak.
#define MAY_BE_FILLING                                                                                       \
    FACT_WORK, LIMITED, FACT_NAMED_BOUND, FACT_MAY_EVICT, FACT_KNOWN_SIGN_OF_NEED, FACT_WARMS_UP
// It is shown to be of no more use, however it came about.
#define DONE_WITH                                                                                            \
    FACT_NEVER_KEPT, FACT_STOPPED_LOADERS, FACT_ENDED, FACT_CANCELLED_TASKS, FACT_KNOWN_LEAK,                \
        FACT_DUPLICATE_KEYS, FACT_PINNED_KEYS, FACT_STALE_SLOTS

#define IN_A_LIBRARY                                                                                         \
    "Find what your code adds to {site} for each piece of work, and remove, close, release or unregister "   \
    "it when that work is over. If each use has a new key or name, reuse one. Otherwise set the library's "  \
    "limit or expiry, or clear, reset or replace its object now and then."
#define LOWER_THE_BOUND "Lower the bound of {site} to what fits."
#define LOAD_LESS "Load {owner} on demand, or store it more compactly."
#define LOAD_LESS_INTO "Put less into {site} at once, or have the library keep it on disk."

// clang-format off
const VerdictRule RULES[] = {
    {LEAK(outlived, 8), .all = {FACT_NEVER_KEPT},
     .advice = "Drop the reference in {owner} when the object's life ends, or make it a WeakReference."},
    {LEAK(stopped_loaders, 8), .all = {FACT_STOPPED_LOADERS},
     .advice = "Clear {owner} when the application stops: one object, class or thread keeps its whole loader."},
    {LEAK(known_leak, 6), .all = {FACT_KNOWN_LEAK}},
    {LEAK(known_site, 3), .all = {FACT_KNOWN_SIGN_OF_LEAK}, .unless = {FACT_KNOWN_BOUND, FACT_DID_NOT_GROW}},
    {LEAK(never_evicts, 1), .all = {FACT_KNOWN_UNBOUNDED, FACT_LASTING, FACT_CAME_LATER},
     .unless = {LIMITED, FILLING, FACT_BARELY_GREW, NOT_GROWING}},
    {LEAK(ended_objects, 5), .all = {FACT_ENDED}, .unless = {FACT_WORK, LIMITED},
     .advice = "Take each entry out of {owner} when it is closed, cancelled or complete.",
     .library_advice = "Take the finished entries from {site}, or unregister each one when its work is over."},
    {LEAK(seemingly_ended, 5), .all = {FACT_SEEMS_ENDED}, .unless = {FACT_WORK, FACT_ENDED, MAYBE_LIMITED},
     .advice = "Take each entry out of {owner} when it is closed, cancelled or complete.",
     .library_advice = "Unregister each {class} from {site} when it is closed, cancelled or complete."},
    {LEAK(cancelled_tasks, 5), .all = {FACT_CANCELLED_TASKS},
     .advice = "Call `setRemoveOnCancelPolicy(true)` on the executor of {owner}, or `purge()` it now and then."},
    {LEAK(duplicate_keys, 6), .all = {FACT_DUPLICATE_KEYS}, .unless = {LIMITED},
     .advice = "Give the keys of {site} an `equals` and a `hashCode`, and do not change a key once it is in."},
    {LEAK(identity_keys, 3), .all = {FACT_IDENTITY_KEYS}, .unless = {FACT_WORK, LIMITED},
     .advice = "Key {site} by a value, such as a String or a ByteBuffer."},
    {LEAK(pinned_weak_keys, 6), .all = {FACT_PINNED_KEYS},
     .advice = "Keep the values of {site} from pointing to their keys, or let them do so through a WeakReference."},
    {LEAK(stale_slots, 6), .all = {FACT_STALE_SLOTS},
     .advice = "Set a slot of {owner} to null when its element is removed."},
    {LEAK(repeated_elements, 2), .all = {FACT_REPEATS}, .unless = {FACT_WORK},
     .advice = "Add to {site} once, not on every call."},
    {LEAK(finalizer_backlog, 4), .all = {FACT_FINALIZER_BACKLOG},
     .advice = "Replace that `finalize()` with `close()` or a Cleaner, and see what the Finalizer thread is stuck in "
               "with `heapsift threads`."},
    {LEAK(pinned_parents, 2), .all = {FACT_PINNED_PARENTS}, .unless = {FACT_WORK},
     .advice = "Put copies in {owner}, or objects of a static class, which keep nothing else."},
    {LEAK(no_consumer, 2), .all = {FACT_NO_CONSUMER}, .unless = {FACT_WORK, LIMITED},
     .advice = "Nothing takes from {owner}. If a consumer should, find why it ended; either way, give the queue a bound."},
    {LEAK(periodic_tasks, 3), .all = {FACT_PERIODIC_TASKS},
     .advice = "Cancel each repeating task in {owner} when its purpose ends."},
    {LEAK(redefined_classes, 3), .all = {FACT_REDEFINED_CLASSES}, .unless = {FACT_WORK, MAYBE_LIMITED, FACT_FIXED_ARRAY, FACT_KNOWN_COUNT},
     .advice = "Take the old versions out of {owner}: one object, class or thread keeps its whole loader.",
     .library_advice = "Define or compile each class once and reuse it, or close its loader and unregister it from {site}."},
    {LEAK(spent_classes, 3), .all = {FACT_SPENT_CLASSES}, .unless = {FACT_WORK, FACT_REDEFINED_CLASSES},
     .advice = "Generate or compile each class once and reuse it, or define it in a loader of its own in place of {owner}."},
    {LEAK(idle_threads, 5), .all = {FACT_IDLE_THREADS},
     .advice = "End these threads when their work is over (close what started them, or shut their executor down), or "
               "share one pool."},
    {LEAK(threads_accumulate, 3), .all = {FACT_THREADS_ACCUMULATE}, .unless = {FACT_IDLE_THREADS},
     .advice = "Let these threads end: close what started them or give their wait a timeout, or share one bounded pool."},
    {LEAK(pool_thread_local, 3), .all = {FACT_POOL_THREAD_LOCAL}, .unless = {MAYBE_LIMITED},
     .advice = "Call `remove()` on {thread_local} in a `finally` block at the end of each task.",
     .library_advice = "Undo in a `finally` block at the end of each task what it put into {site}: close, pop or clear it."},
    {LEAK(listener_list, 2), .all = {FACT_LISTENERS}, .unless = {FACT_WORK},
     .advice = "Take each listener off {site} when its owner is closed."},
    {LEAK(history_chain, 2), .all = {FACT_ONE_WAY_CHAIN, FACT_LASTING}, .unless = {MAYBE_LIMITED},
     .advice = "Cut the chain that starts at {owner} after the few steps that are needed.",
     .library_advice = IN_A_LIBRARY},
    {LEAK(past_its_bound, 1), .all = {FACT_PAST_ITS_BOUND}, .unless = {FACT_WORK}},
    {LEAK(lasting_owner, 1), .all = {FACT_LASTING}, .unless = {MAYBE_LIMITED},
     .advice = "Remove entries from {owner} once they have served, or give it a bound or an expiry.",
     .library_advice = IN_A_LIBRARY},
    {LEAK(piled_up, 1), .all = {FACT_MANY_MEMBERS, FACT_LASTING, FACT_RAN_OUT},
     .unless = {MAYBE_LIMITED, NOT_GROWING, FACT_ONE_PER_CALL, FACT_KNOWN_COUNT}},
    {LEAK(in_main_loop, 1), .all = {FACT_IN_MAIN_LOOP}, .unless = {MAYBE_LIMITED},
     .advice = "Let the loop in {owner} drop what it has finished with."},
    {LEAK(outside_the_heap, 1), .all = {FACT_OUTSIDE_THE_HEAP, FACT_HAS_ROOM}, .unless = {MAYBE_LIMITED}},
    {LEAK(came_later, 1), .all = {FACT_CAME_LATER, FACT_LASTING, FACT_RAN_OUT}, .unless = {MAYBE_LIMITED, FILLING, BACKLOG}},
    {LEAK(came_with_the_work, 2), .all = {FACT_CAME_WITH_THE_WORK, FACT_LASTING, FACT_MANY_MEMBERS},
     .unless = {FACT_RAN_OUT, MAYBE_LIMITED, BACKLOG, FACT_KNOWN_SIGN_OF_NEED, FACT_FIXED_ARRAY, FACT_KNOWN_COUNT, FACT_TURNS_OVER, FACT_BARELY_GREW,
                FACT_DID_NOT_GROW, FACT_LEVEL_FLOOR, FACT_STAYS_LEVEL}},
    {LEAK(still_added_to, 1), .all = {FACT_STILL_ADDED_TO, FACT_LASTING, FACT_HAS_ROOM},
     .unless = {MAYBE_LIMITED, BACKLOG, FACT_KNOWN_SIGN_OF_NEED, FACT_TURNS_OVER, FACT_BARELY_GREW, NOT_GROWING}},
    {LEAK(only_added_to, 1), .all = {FACT_NEVER_REMOVED_FROM, FACT_STILL_ADDED_TO, FACT_LASTING},
     .unless = {MAYBE_LIMITED, FILLING, FACT_BARELY_GREW, NOT_GROWING}},

    {LEAK(floor_climbs, 1), .all = {FACT_FLOOR_CLIMBS}, .is_from_log = true,
     .unless = {MAYBE_LIMITED, NOT_GROWING, FACT_FITS_START_UP, FACT_BARELY_GREW, FACT_IN_FAILING_CALL, FACT_MANY_AT_ONCE,
                FACT_FIXED_ARRAY, FACT_KNOWN_COUNT}},
    {LEAK(still_climbing, 1), .all = {FACT_NO_END_IN_SIGHT}, .is_from_log = true,
     .unless = {MAYBE_LIMITED, NOT_GROWING, FACT_FITS_START_UP, FACT_BARELY_GREW, FACT_WORK}},
    {LEAK(slow_drip, 1), .all = {FACT_SLOW_DRIP}, .is_from_log = true,
     .unless = {MAYBE_LIMITED, NOT_GROWING, FACT_FITS_START_UP, FACT_BARELY_GREW, FACT_IN_FAILING_CALL, FACT_MANY_AT_ONCE,
                FACT_FIXED_ARRAY, FACT_KNOWN_COUNT}},
    {LEAK(long_climb, 2), .all = {FACT_LONG_CLIMB}, .is_from_log = true,
     .unless = {MAYBE_LIMITED, NOT_GROWING, FACT_FITS_START_UP, FACT_IN_FAILING_CALL, FACT_MANY_AT_ONCE}},
    {LEAK(falls_behind, 1), .all = {FACT_TASK_BACKLOG, FACT_SLOW_DRIP}, .unless = {LIMITED}, .is_from_log = true},
    {LEAK(consumers_fall_behind, 1), .all = {FACT_QUEUE_BACKLOG, FACT_SLOW_DRIP}, .unless = {LIMITED}, .is_from_log = true},
    {LEAK(grew, 3), .all = {FACT_GREW, FACT_HAS_ROOM}, .unless = {FACT_WORK, LIMITED, FACT_KNOWN_SIGN_OF_NEED, WARMED_UP}},
    {LEAK(grew_much, 1), .all = {FACT_GREW_MUCH, FACT_HAS_ROOM},
     .unless = {FACT_WORK, MAYBE_LIMITED, BACKLOG, FACT_KNOWN_SIGN_OF_NEED, WARMED_UP}},
    {LEAK(grew_to_the_end, 2), .all = {FACT_GREW, FACT_RAN_OUT}, .unless = {FACT_WORK, MAYBE_LIMITED, FILLING, BACKLOG}},
    {LEAK(keeps_growing, 3), .all = {FACT_KEEPS_GROWING}, .unless = {MAY_BE_FILLING, FACT_BEING_INITIALIZED}},
    {LEAK(never_slows, 1), .all = {FACT_NEVER_SLOWS}, .unless = {MAY_BE_FILLING, FACT_BEING_INITIALIZED}},
    {LEAK(grew_for_long, 2), .all = {FACT_GREW_FOR_LONG}, .unless = {MAY_BE_FILLING, FACT_BEING_INITIALIZED}},
    {LEAK(rose, 2), .all = {FACT_ROSE, FACT_HAS_ROOM}, .unless = {MAY_BE_FILLING, FACT_GREW, FACT_LEVEL_FLOOR}},
    {LEAK(gone_unused, 2), .all = {FACT_GONE_UNUSED, FACT_LASTING}, .is_from_history = true,
     .unless = {MAYBE_LIMITED, FILLING, BACKLOG, FACT_BULK_FILL, FACT_RECLAIMABLE}},

    {NEEDED(known_need, 6), .all = {FACT_KNOWN_NEED}},
    {NEEDED(known_use, 3), .all = {FACT_KNOWN_SIGN_OF_NEED}, .unless = {DONE_WITH, FACT_LONG_CLIMB}},
    {NEEDED(one_request, 3), .all = {FACT_ONE_REQUEST},
     .advice = "Limit the size that {owner} accepts, or process its input in parts."},
    {NEEDED(nearly_empty, 4), .all = {FACT_NEARLY_EMPTY}},
    {NEEDED(in_a_frame, 3), .all = {FACT_WORK}, .unless = {FACT_THREADS_ACCUMULATE, FACT_KNOWN_SIGN_OF_LEAK},
     .advice = "Make {owner} hold less at once: stream its data, or work in pages or batches."},
    {NEEDED(in_failing_call, 2), .all = {FACT_IN_FAILING_CALL, FACT_WORK},
     .unless = {FACT_THREADS_ACCUMULATE, FACT_KNOWN_SIGN_OF_LEAK}},
    {NEEDED(many_at_once, 2), .all = {FACT_MANY_AT_ONCE, FACT_WORK}, .unless = {FACT_THREADS_ACCUMULATE}},
    {NEEDED(within_bound, 5), .all = {FACT_KNOWN_BOUND}, .advice = LOWER_THE_BOUND},
    {NEEDED(at_its_bound, 4), .all = {FACT_AT_BOUND}, .unless = {FACT_KNOWN_BOUND}, .advice = LOWER_THE_BOUND},
    {NEEDED(evicts, 5), .all = {FACT_EVICTS}, .unless = {FACT_AT_BOUND}, .advice = LOWER_THE_BOUND},
    {NEEDED(named_bound, 4), .all = {FACT_NAMED_BOUND}, .unless = {LIMITED}, .advice = LOWER_THE_BOUND},
    {NEEDED(may_evict, 2), .all = {FACT_MAY_EVICT}, .unless = {LIMITED}, .advice = LOWER_THE_BOUND},
    {NEEDED(round_number, 2), .all = {FACT_ROUND_NUMBER}, .unless = {LIMITED}, .advice = LOWER_THE_BOUND},
    {NEEDED(known_count, 2), .all = {FACT_KNOWN_COUNT}, .unless = {MAYBE_LIMITED, FACT_FIXED_ARRAY},
     .advice = LOAD_LESS, .library_advice = LOAD_LESS_INTO},
    {NEEDED(fixed_array, 3), .all = {FACT_FIXED_ARRAY}, .unless = {FACT_WORK},
     .advice = "Make {owner} shorter, or fill it on demand.",
     .library_advice = "Configure a smaller size for {site}, or keep less in each of its slots."},
    {NEEDED(distinct_classes, 3), .all = {FACT_DISTINCT_CLASSES}, .unless = {FACT_SPENT_CLASSES},
     .advice = "Define the classes of {owner} on demand, or share them."},
    {NEEDED(being_initialized, 6), .all = {FACT_BEING_INITIALIZED}, .unless = {FACT_STOPPED_LOADERS, FACT_REDEFINED_CLASSES},
     .advice = LOAD_LESS, .library_advice = LOAD_LESS_INTO},
    {NEEDED(being_loaded, 2), .all = {FACT_BEING_LOADED}, .unless = {FACT_BEING_INITIALIZED},
     .advice = LOAD_LESS, .library_advice = LOAD_LESS_INTO},
    {NEEDED(task_backlog, 4), .all = {FACT_TASK_BACKLOG}, .unless = {FACT_ENDED, FACT_SEEMS_ENDED, FACT_SLOW_DRIP, FACT_LONG_CLIMB},
     .advice = "Give the queue of {owner} a bound, so that submitting waits for the workers."},
    {NEEDED(queue_backlog, 4), .all = {FACT_QUEUE_BACKLOG}, .unless = {FACT_ENDED, FACT_SEEMS_ENDED, FACT_SLOW_DRIP, FACT_LONG_CLIMB},
     .advice = "Give the queue of {owner} a bound, so that producers wait for its consumers."},
    {NEEDED(few_and_large, 2), .all = {FACT_FEW_AND_LARGE, FACT_LASTING, FACT_RAN_OUT}, .unless = {FACT_MANY_MEMBERS, MAYBE_LIMITED, FACT_KNOWN_SIGN_OF_LEAK},
     .advice = "Make what {owner} holds smaller, or work on a part of it at a time."},
    {NEEDED(one_per_thread, 3), .all = {FACT_ONE_PER_THREAD}, .advice = "Use fewer threads, or keep less in {owner}."},
    {NEEDED(threads_on_call, 3), .all = {FACT_THREADS_ON_CALL, FACT_IDLE_THREADS}, .unless = {GROWN},
     .advice = "Share a smaller pool, if these threads take too much."},
    {NEEDED(one_per_call, 3), .all = {FACT_ONE_PER_CALL, FACT_LASTING, FACT_RAN_OUT},
     .advice = "Let fewer calls run at once, or lower the size of the buffers that each keeps in {site}."},
    {NEEDED(reclaimable, 5), .all = {FACT_RECLAIMABLE, FACT_HAS_ROOM}},
    {NEEDED(from_the_start, 3), .all = {FACT_FROM_THE_START, FACT_LASTING},
     .unless = {DONE_WITH, FACT_KNOWN_SIGN_OF_LEAK, FACT_SEEMS_ENDED, FACT_STILL_ADDED_TO, GROWN, FACT_OUTGREW_START_UP},
     .advice = LOAD_LESS, .library_advice = LOAD_LESS_INTO},
    {NEEDED(stopped_growing, 1), .all = {FACT_STOPPED_GROWING, FACT_LASTING}, .unless = {FACT_STILL_ADDED_TO, GROWN, FACT_OUTGREW_START_UP}},

    {NEEDED(bulk_fill, 2), .all = {FACT_BULK_FILL, FACT_RAN_OUT}, .unless = {FACT_LONG_CLIMB, FACT_CAME_LATER}, .is_from_log = true},
    {NEEDED(fell_before, 3), .all = {FACT_FELL_BEFORE}, .unless = {DONE_WITH, FACT_LEVEL_FLOOR, GROWN}, .is_from_log = true},
    {NEEDED(sudden_rise, 4), .all = {FACT_SUDDEN_RISE}, .unless = {DONE_WITH, FACT_KNOWN_SIGN_OF_LEAK}, .is_from_log = true},
    {NEEDED(level_floor, 5), .all = {FACT_LEVEL_FLOOR}, .unless = {DONE_WITH, GROWN}, .is_from_log = true},
    {NEEDED(did_not_grow, 4), .all = {FACT_DID_NOT_GROW}, .unless = {FACT_NEVER_KEPT, FACT_STOPPED_LOADERS}},
    {NEEDED(barely_grew, 1), .all = {FACT_BARELY_GREW}},
    {NEEDED(stays_level, 3), .all = {FACT_STAYS_LEVEL, FACT_HAS_ROOM}, .unless = {FACT_NEVER_KEPT, FACT_STOPPED_LOADERS, FACT_GREW, FACT_LONG_CLIMB}},
    {NEEDED(level_for_long, 2), .all = {FACT_LEVEL_FOR_LONG, FACT_HAS_ROOM}, .unless = {DONE_WITH, FACT_GREW, FACT_LONG_CLIMB}},
    {NEEDED(slows_down, 1), .all = {FACT_SLOWS_DOWN, FACT_HAS_ROOM}, .unless = {DONE_WITH}},
    {NEEDED(still_used, 2), .all = {FACT_STILL_USED}, .unless = {FACT_LISTENERS, FACT_PERIODIC_TASKS}, .is_from_history = true},
};
// clang-format on

const size_t RULE_COUNT = COUNT_OF(RULES);
_Static_assert(COUNT_OF(RULES) <= MOST_RULES, "a weighing has room for every rule");

bool rule_holds(const VerdictRule *rule, const Facts *facts, FactId ignored) {
    for (size_t i = 0; i < MOST_RULE_FACTS && rule->all[i]; i++)
        if (!facts_hold(facts, rule->all[i])) return false;
    for (size_t i = 0; i < MOST_EXCEPTIONS && rule->unless[i]; i++)
        if (rule->unless[i] != ignored && facts_hold(facts, rule->unless[i])) return false;
    return true;
}
