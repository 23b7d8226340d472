#include "analyzer/diagnose/advice.h"

#include "analyzer/heap/names.h"
#include "analyzer/ownership/chain.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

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

// The owner may be a field of what a ThreadLocal holds, and so not the ThreadLocal itself.
static const char *thread_local_of(const Trial *culprit) {
    Chain chain =
        chain_find(culprit->situation->heap, culprit->suspect->object, COLUMN_HOLDER, false, culprit->arena);
    for (size_t i = chain.count; i-- > 0;)
        if (chain.steps[i].link.kind == LINK_THREAD_LOCAL)
            return name_simple_member(chain.steps[i].link.name);
    return suspect_short_owner(culprit->suspect);
}

// Adds the advice of the side's weightiest rule, if it has any, after `opening`.
static void add_fix(Verdict *verdict, const Trial *culprit, const char *const *held, Side side,
                    const char *opening) {
    const Rule *best = NULL;
    for (const Rule *rule = RULES; rule < RULES + RULE_COUNT; rule++)
        if (held[rule - RULES] && rule->advice && rule->side == side &&
            (!best || rule->points > best->points))
            best = rule;
    if (!best) return;
    const char *text = best->advice, *mark = strpbrk(text, "@#");
    if (mark)
        text = arena_format(culprit->arena, "%.*s`%s`%s", (int)(mark - text), text,
                            *mark == '#' ? thread_local_of(culprit) : suspect_short_owner(culprit->suspect),
                            mark + 1);
    ARRAY_PUSH(&verdict->advice, arena_format(culprit->arena, "%s%s", opening, text));
}

static double limit_of(const Situation *situation) {
    const GcTrend *trend = situation_trend(situation);
    if (situation->area == AREA_HEAP) return fmax(situation->heap_limit, situation->firm_bytes);
    if (situation->area == AREA_DIRECT) return situation->facts->of[FACT_DIRECT_LIMIT].value;
    return trend ? (double)MAX(trend->limit, trend->peak) : 0;
}

static const char *room_text(const Situation *situation, const Trial *culprit, Arena *arena) {
    const Suspect *suspect = culprit->suspect;
    Area area = situation->area;
    double limit = limit_of(situation), size = suspect_fact(suspect, FACT_SIZE),
           threads = suspect_fact(suspect, FACT_THREADS);
    double goal = suspect_goal(suspect);
    double held = area == AREA_HEAP ? (double)suspect->retained : suspect_fact(suspect, FACT_AMOUNT);
    if (area == AREA_THREADS)
        return "Or raise the limit on threads (`ulimit -u`, the container's `pids.max`), or lower `-Xss`.";
    if (area != AREA_METASPACE && goal > size && size > 0) {
        double more = held / size * (goal - size), used = area == AREA_HEAP ? situation->firm_bytes : held;
        return arena_format(arena, "Or give it room: all %s entries would take about %s, which %s holds.",
                            text_count((uint64_t)goal).text,
                            text_bytes((uint64_t)fmin(held + more, 0x1p62)).text,
                            flag_with_size(area, (used + more) * HEADROOM, arena));
    }
    if (area != AREA_METASPACE && threads >= 4)
        return arena_format(arena, "Or run fewer at once: each thread takes about %s, and %s did not fit.",
                            text_bytes((uint64_t)(held / threads)).text, text_count((uint64_t)threads).text);
    if (limit <= 0) return arena_format(arena, "Or raise `%s`.", LIMIT_FLAGS[area]);
    return arena_format(arena, "Or give it room. A dump cannot show how much more was to come, so try %s.",
                        flag_with_size(area, 2 * limit, arena));
}

// The paths for jcmd are absolute, since the JVM would take others from its own folder.
static void add_experiments(Verdict *verdict, const Situation *situation, Testimony testimony, Arena *arena) {
    const char *dump = shell_word(testimony.dump_name, arena);
    if (situation->ran_out && situation->area != AREA_THREADS && limit_of(situation) > 0)
        ARRAY_PUSH(&verdict->advice,
                   arena_format(arena,
                                "To be sure, run it again with %s: an overflow then completes or levels off, "
                                "and a leak only fails later.",
                                flag_with_size(situation->area, 4 * limit_of(situation), arena)));
    if (!testimony.growth && situation->ran_out)
        ARRAY_PUSH(&verdict->advice, arena_format(arena,
                                                  "To see what grows, take a dump after warm-up with `jcmd "
                                                  "PID GC.heap_dump /tmp/warm.hprof`, then run "
                                                  "`heapsift analyze %s --baseline /tmp/warm.hprof`.",
                                                  dump));
    if (!testimony.growth && !situation->ran_out)
        ARRAY_PUSH(
            &verdict->advice,
            arena_format(arena,
                         "To see whether anything grows, let it work for a while, take another dump with "
                         "`jcmd PID GC.heap_dump /tmp/later.hprof`, then run `heapsift analyze "
                         "/tmp/later.hprof --baseline %s`.",
                         dump));
    if (!testimony.log)
        ARRAY_PUSH(&verdict->advice, "A GC log shows how it came to this: run with `-Xlog:gc*:file=gc.log` "
                                     "and add `--gc-log gc.log`.");
}

// A leak that has not yet filled the heap looks, in one dump, like a table that is as large as it will get.
static const char *all_clear_text(const Verdict *verdict, const Trial *culprit, Testimony testimony,
                                  Arena *arena) {
    if (!culprit || verdict->confidence > CONFIDENCE_LOW || testimony.log || testimony.growth)
        return "Nothing needs to change.";
    return arena_format(arena, "One dump cannot show growth, so a leak is not ruled out: watch `%s`.",
                        suspect_short_owner(culprit->suspect));
}

void advice_add(Verdict *verdict, const Situation *situation, const Trial *culprit, const char *const *held,
                Testimony testimony, Arena *arena) {
    bool is_trouble = culprit && (verdict->kind == VERDICT_LEAK || verdict->kind == VERDICT_OVERFLOW);
    if (is_trouble)
        add_fix(verdict, culprit, held, verdict->kind == VERDICT_LEAK ? SIDE_LEAK : SIDE_NEEDED, "");
    if (culprit && verdict->kind == VERDICT_INCONCLUSIVE && situation->ran_out) {
        add_fix(verdict, culprit, held, SIDE_NEEDED, "If it is all needed: ");
        add_fix(verdict, culprit, held, SIDE_LEAK, "If it is no longer needed: ");
    }
    if (testimony.experiment && testimony.experiment->enough && verdict->kind == VERDICT_OVERFLOW)
        ARRAY_PUSH(&verdict->advice,
                   arena_format(arena, "Give it room: `%s` is the least that will do, so add a third.",
                                testimony.experiment->enough));
    else if (is_trouble && verdict->kind == VERDICT_OVERFLOW)
        ARRAY_PUSH(&verdict->advice, room_text(situation, culprit, arena));
    if (verdict->kind == VERDICT_HEALTHY)
        ARRAY_PUSH(&verdict->advice, all_clear_text(verdict, culprit, testimony, arena));
    bool is_unproven_leak =
        verdict->kind == VERDICT_LEAK && verdict->confidence == CONFIDENCE_MEDIUM && !testimony.growth;
    if (verdict->confidence == CONFIDENCE_LOW || is_unproven_leak)
        add_experiments(verdict, situation, testimony, arena);
}
