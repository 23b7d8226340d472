#include "analyzer/diagnose/advice.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_ITEMS = 3 };
// A collector needs room to work in besides what is live.
static const double HEADROOM = 1.3;

const char *const LIMIT_FLAGS[AREA_THREADS] = {[AREA_HEAP] = "-Xmx",
                                               [AREA_METASPACE] = "-XX:MaxMetaspaceSize=",
                                               [AREA_DIRECT] = "-XX:MaxDirectMemorySize="};

static const char *flag_with_size(Area area, double bytes, Arena *arena) {
    double megabytes = ceil(bytes / (1 << 20) / 16) * 16;
    if (megabytes >= 4096) return arena_format(arena, "`%s%.0fg`", LIMIT_FLAGS[area], ceil(megabytes / 1024));
    return arena_format(arena, "`%s%.0fm`", LIMIT_FLAGS[area], megabytes);
}

static const char *shell_word(const char *text, Arena *arena) {
    if (strcmp(text, "-") == 0) return "DUMP";
    if (!text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%")])
        return text;
    const char *quoted = "'";
    for (size_t length; *text; text += length + (text[length] == '\'')) {
        length = strcspn(text, "'");
        quoted = arena_format(arena, "%s%.*s%s", quoted, (int)length, text, text[length] ? "'\\''" : "");
    }
    return arena_format(arena, "%s'", quoted);
}

static void add(Verdict *verdict, const char *text) {
    if (text && verdict->advice.count < MOST_ITEMS) ARRAY_PUSH(&verdict->advice, text);
}

// Entries are not removed from a queue as they are from a map.
static const char *backlog_fix(const Facts *facts) {
    if (facts_hold(facts, FACT_TASK_BACKLOG))
        return "Give the queue of {owner} a bound, so that submitting waits, and find why its workers are "
               "too slow.";
    if (facts_hold(facts, FACT_QUEUE_BACKLOG))
        return "Give the queue of {owner} a bound, so that producers wait, and find why its consumers are "
               "too slow or have ended.";
    return "";
}

// A pack's own words, or else those of the side's weightiest rule that has any. NULL if there are none.
static const char *fix_text(const Verdict *verdict, Side side, Arena *arena) {
    const Suspect *suspect = verdict->culprit->subject.suspect;
    const char *text = suspect_subject(suspect, side == SIDE_LEAK ? SEEN_FIX_IF_LEAK : SEEN_FIX_IF_NEEDED);
    // A pack's words for any leak in its collection do not fit one that the keys cause.
    if (side == SIDE_LEAK && suspect_seen(suspect, SEEN_CAUSE_LEAK) < 1 &&
        facts_hold(&verdict->culprit->facts, FACT_PINNED_KEYS))
        text = "";
    // A task that repeats must be cancelled, whatever else is known of it.
    const VerdictRule *best = NULL;
    for (const VerdictRule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
        if (verdict->weighing.holds[rule - RULES] && rule->advice && rule->side == side &&
            (!best || rule->points > best->points || rule->all[0] == FACT_PERIODIC_TASKS))
            best = rule;
    double site = suspect_seen(suspect, SEEN_SITE);
    bool is_out_of_reach =
        site > 0 ? site <= ORIGIN_APPLICATION : suspect_seen(suspect, SEEN_OWNER_ORIGIN) < ORIGIN_APPLICATION;
    if (!*text && side == SIDE_NEEDED && facts_hold(&verdict->culprit->facts, FACT_WORK) &&
        facts_hold(&verdict->culprit->facts, FACT_MANY_AT_ONCE))
        text = "Let fewer threads run {owner} at once, with a smaller pool or a semaphore, or make each hold "
               "less.";
    if (!*text && side == SIDE_LEAK && suspect_seen(suspect, SEEN_LOADERS) > 0 &&
        suspect->lifetime == LIFETIME_THREAD_LOCAL)
        text = "Call `remove()` on {thread_local} in a `finally` block at the end of each task: a value that "
               "is left in a lasting thread keeps its class, and with it the whole loader.";
    if (!*text && side == SIDE_NEEDED && facts_hold(&verdict->culprit->facts, FACT_MAY_BE_ENDLESS))
        text = "If that call is a loop that never returns, this is a leak: let {owner} drop what it has "
               "finished with. Otherwise make it hold less at once: stream its data, or work in pages or "
               "batches.";
    if (!*text && side == SIDE_LEAK && (!best || best->points == 1))
        text = backlog_fix(&verdict->culprit->facts);
    if (!*text && best) text = is_out_of_reach && best->library_advice ? best->library_advice : best->advice;
    return *text ? suspect_fill_in(suspect, text, arena) : NULL;
}

static double limit_of(const Situation *situation) {
    const GcTrend *trend = situation_trend(situation, situation->area);
    if (situation->area == AREA_HEAP) return fmax(situation->heap_limit, situation->strong_bytes);
    if (situation->area == AREA_DIRECT) return situation_seen(situation, SEEN_DIRECT_LIMIT);
    return trend ? (double)MAX(trend->limit, trend->peak) : 0;
}

static const char *room_text(const Situation *situation, const Suspect *suspect, Arena *arena) {
    Area area = situation->area;
    if (area == AREA_THREADS)
        return "Or raise the limit on threads (`ulimit -u`, the container's `pids.max`), or lower `-Xss`.";
    if (area >= AREA_NATIVE) return "Or give the process more memory, or the heap less of what it has.";
    double limit = limit_of(situation), size = suspect_seen(suspect, SEEN_SIZE),
           goal = suspect_seen(suspect, suspect_goal(suspect));
    double held = area == AREA_HEAP ? (double)suspect->bytes : suspect_seen(suspect, SEEN_AMOUNT);
    if (area != AREA_METASPACE && goal > size && size > 0) {
        double more = held / size * (goal - size), used = area == AREA_HEAP ? situation->strong_bytes : held;
        return arena_format(arena, "Or give it room: at %s it would take about %s, which %s holds.",
                            text_count((uint64_t)goal).text, measured_amount_text(held + more, false).text,
                            flag_with_size(area, (used + more) * HEADROOM, arena));
    }
    if (limit <= 0) return arena_format(arena, "Or raise `%s`.", LIMIT_FLAGS[area]);
    return arena_format(arena, "Or give it room. A dump cannot show how much more was to come, so try %s.",
                        flag_with_size(area, 2 * limit, arena));
}

// The text starts with "Or ", which needs an item before it.
static const char *as_choice(const Verdict *verdict, const char *text, Arena *arena) {
    return verdict->advice.count ? text
                                 : arena_format(arena, "%c%s", toupper((unsigned char)text[3]), text + 4);
}

static const char *log_text(const Situation *situation, Arena *arena) {
    if (situation->run || situation->summary.is_android) return "";
    return arena_format(
        arena, " A GC log shows how it came to this: run with `%s` and add `--gc-log gc.log`.",
        situation->has_unified_logging ? "-Xlog:gc*:file=gc.log" : "-Xloggc:gc.log -XX:+PrintGCDetails");
}

static const char *dump_command(const Situation *situation, const char *name, Arena *arena) {
    // The path is absolute, since the JVM would take another from its own folder.
    return situation->summary.is_android
               ? arena_format(arena, "`adb shell am dumpheap PID /data/local/tmp/%s`", name)
               : arena_format(arena, "`jcmd PID GC.heap_dump /tmp/%s`", name);
}

static void add_experiments(Verdict *verdict, const Situation *situation, const char *dump_name,
                            Arena *arena) {
    const char *dump = shell_word(dump_name, arena), *log = log_text(situation, arena);
    if (!situation->ran_out && situation->has_series) {
        add(verdict, "To see whether it goes on growing, measure for longer under load: `heapsift watch PID "
                     "--for 30m`.");
        return;
    }
    if (!situation->ran_out) {
        add(verdict,
            arena_format(
                arena,
                "To see whether it %sgrows, let it work for a while, take another dump with %s, then "
                "run `heapsift analyze /tmp/later.hprof --baseline %s`.%s",
                situation->has_baseline ? "still " : "", dump_command(situation, "later.hprof", arena), dump,
                log));
        return;
    }
    if (situation->area < AREA_THREADS && limit_of(situation) > 0) {
        add(verdict,
            arena_format(arena,
                         "To be sure, run it again with %s: an overflow then completes or levels off, and a "
                         "leak only fails later.%s",
                         flag_with_size(situation->area, 4 * limit_of(situation), arena), log));
        log = "";
    }
    if (!situation->has_baseline)
        add(verdict,
            arena_format(
                arena,
                "To see what grows, take a dump after warm-up with %s, then run `heapsift analyze %s "
                "--baseline /tmp/warm.hprof`.%s",
                dump_command(situation, "warm.hprof", arena), dump, log));
}

// A leak that has not yet filled the heap looks, in one dump, like a table that is as large as it will get.
static const char *all_clear_text(const Verdict *verdict, const Situation *situation, Arena *arena) {
    if (verdict->has_more_outside && !situation->has_baseline) {
        bool is_outside = verdict->culprit && verdict->culprit->subject.suspect->area != AREA_HEAP;
        const char *fix = is_outside ? fix_text(verdict, SIDE_NEEDED, arena) : NULL;
        return arena_format(arena,
                            "More memory is outside the heap than in it, and `-Xmx` does not cover that. %s",
                            fix ? fix : "If the process is too large, close or drop what holds it.");
    }
    if (verdict->culprit && verdict->culprit->subject.measured.bytes_at_bound > 0)
        return arena_format(arena, "`%s` is a cache that is filling, and should stop growing at its bound.",
                            suspect_short_owner(verdict->culprit->subject.suspect));
    if (verdict->confidence > CONFIDENCE_LOW || !verdict->culprit)
        return situation->run || situation->has_baseline || situation->has_series || !verdict->culprit
                   ? "Nothing needs to change."
                   : "Nothing in this dump needs to change. A leak that is still small would not show in it.";
    return arena_format(
        arena, "%s, so a leak is not ruled out: watch `%s`.",
        facts_hold(&verdict->culprit->facts, FACT_GREW) ? "It has grown, as a cache does while it fills"
        : situation->has_baseline                       ? "The two dumps differ too little to tell"
        : situation->has_series ? "What was measured does not show whether it will stop growing"
        : situation->run        ? "Neither one dump nor this log shows whether it grows"
                                : "One dump cannot show growth",
        suspect_short_owner(verdict->culprit->subject.suspect));
}

static void add_either_fix(Verdict *verdict, Arena *arena) {
    const char *needed = fix_text(verdict, SIDE_NEEDED, arena), *leak = fix_text(verdict, SIDE_LEAK, arena);
    if (leak && needed && strcmp(leak, needed) == 0) {
        add(verdict, leak);
        return;
    }
    if (leak) add(verdict, arena_format(arena, "If it is no longer needed: %s", leak));
    if (needed) add(verdict, arena_format(arena, "If it is all needed: %s", needed));
}

void advice_add(Verdict *verdict, const Situation *situation, AdviceInputs inputs, Arena *arena) {
    const Suspect *culprit = verdict->culprit ? verdict->culprit->subject.suspect : NULL;
    if (culprit && verdict->kind == VERDICT_LEAK) {
        add(verdict, fix_text(verdict, SIDE_LEAK, arena));
        if (inputs.other_holders)
            add(verdict,
                arena_format(arena, "Fixing that alone may free nothing: it is also kept alive by %s.",
                             inputs.other_holders));
    }
    if (culprit && verdict->kind == VERDICT_OVERFLOW) add(verdict, fix_text(verdict, SIDE_NEEDED, arena));
    if (culprit && verdict->kind == VERDICT_INCONCLUSIVE) add_either_fix(verdict, arena);
    if (inputs.experiment && inputs.experiment->enough && verdict->kind == VERDICT_OVERFLOW)
        add(verdict, arena_format(arena, "Give it room: `%s` is the least that will do, so add a third.",
                                  inputs.experiment->enough));
    else if (culprit && verdict->kind == VERDICT_OVERFLOW &&
             verdict->culprit->subject.measured.bytes_at_bound > 0)
        add(verdict, "Or raise `-Xmx`, so that it fits when it is full.");
    else if (culprit && verdict->kind == VERDICT_OVERFLOW)
        add(verdict, as_choice(verdict, room_text(situation, culprit, arena), arena));
    if (!culprit && situation->area == AREA_NATIVE)
        add(verdict,
            "Run it with `-XX:NativeMemoryTracking=summary`, and see what takes the memory with `jcmd PID "
            "VM.native_memory`.");
    if (verdict->kind == VERDICT_HEALTHY) add(verdict, all_clear_text(verdict, situation, arena));
    bool is_unproven_leak = verdict->kind == VERDICT_LEAK && verdict->confidence == CONFIDENCE_MEDIUM &&
                            !situation->has_baseline &&
                            !(culprit && facts_hold(&verdict->culprit->facts, FACT_KEEPS_GROWING));
    if (verdict->confidence == CONFIDENCE_LOW || is_unproven_leak)
        add_experiments(verdict, situation, inputs.dump_name, arena);
}
