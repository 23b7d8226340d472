#include "analyzer/gate/old_sizes.h"

#include <string.h>

enum { MOST_MARKS = 64 };

// What the application's fields have lost since the baseline, and so may have handed to another.
static uint64_t bytes_given_up(const Judge *judge) {
    NamedSizes stored = judge->inputs.baseline->owners;
    OwnerSizes *owners = owner_sizes_open(judge->query);
    ARRAY(size_t) fields = {0};
    for (size_t i = 0; i < owner_sizes_count(owners); i++) {
        Link link = owner_sizes_link(owners, i);
        if (!link_is_field(link) || !link_is_in_source(link) ||
            heap_origin(judge->query->heap, link.name) != ORIGIN_APPLICATION ||
            named_sizes_find(stored, link.name).bytes == 0)
            continue;
        owner_sizes_want(owners, i);
        ARRAY_PUSH(&fields, i);
    }
    OwnerSize *sizes = owner_sizes_measure_each(owners, fields.items, fields.count);
    uint64_t sum = 0;
    for (size_t i = 0; i < fields.count; i++) {
        uint64_t before = named_sizes_find(stored, owner_sizes_name(owners, fields.items[i])).bytes;
        sum += before - MIN(sizes[i].bytes, before);
    }
    free(sizes);
    free(fields.items);
    owner_sizes_close(owners);
    return sum;
}

// Whether so many bytes can have been made since the baseline, or have moved from another field.
static bool may_be_growth(Judge *judge, uint64_t bytes) {
    const Growth *growth = judge_growth(judge);
    uint64_t made = MAX(judge_growth_of_all_owners(judge), (uint64_t)MAX(change_delta(growth->bytes), 0)),
             most = made + made / 8 + 2 * baseline_least_holding(growth->bytes.after);
    if (bytes <= most) return true;
    if (!judge->knows_given_up) judge->given_up = bytes_given_up(judge);
    judge->knows_given_up = true;
    return bytes <= most + judge->given_up;
}

static bool has_moved_data(Judge *judge, const char *owner) {
    const Growth *growth = judge_growth(judge);
    for (uint32_t i = 1; growth->has_moved_data && i < growth->holdings.count; i++)
        if (growth->has_moved_data[i] && strcmp(growth->holdings.items[i].link.name, owner) == 0) return true;
    return false;
}

uint64_t old_sizes_before(Judge *judge, OwnerSize size, uint64_t stored) {
    uint64_t direct = size.bytes - size.indirect_bytes, direct_growth = direct - MIN(stored, direct);
    // The holdings tell the growth of what the baseline's figure left out.
    if (!may_be_growth(judge, direct_growth) || has_moved_data(judge, size.link.name))
        direct_growth = MIN(size.marks - size.indirect_marks, direct_growth);
    return MAX(stored, size.bytes - direct_growth - MIN(size.indirect_marks, size.indirect_bytes));
}

static OwnerSize measure(const Judge *judge, const Matches *matches) {
    return owner_sizes_measure_together(judge->owners, matches->owners.items, matches->owners.count);
}

static void add_owners(Matches *sum, const Matches *more) {
    for (size_t i = 0; i < more->owners.count; i++) ARRAY_PUSH(&sum->owners, more->owners.items[i]);
}

uint64_t old_sizes_within_limit(Judge *judge, const Matches *matches, OwnerSize size) {
    if (size.indirect_bytes == 0) return size.bytes;
    Mark marks[MOST_MARKS] = {0};
    const Matches *marked[MOST_MARKS];
    size_t count = 0;
    for (size_t i = 0; i < judge->budget->rules.count && count < MOST_MARKS; i++) {
        const Rule *rule = &judge->budget->rules.items[i];
        if (rule->kind != RULE_OWNER_SIZE || strchr(rule->subject, '*')) continue;
        OwnerSize other = measure(judge, &judge->matches[i]);
        if (other.target == NO_OBJECT || (double)other.bytes > rule->limit) continue;
        marks[count] = (Mark){other.target, (uint64_t)1 << count};
        marked[count++] = &judge->matches[i];
    }
    owner_sizes_mark(judge->owners, marks, count);
    uint64_t reached = measure(judge, matches).indirect_marks;
    owner_sizes_mark(judge->owners, NULL, 0);
    Matches together = {0};
    for (size_t i = 0; i < count; i++)
        if (reached >> i & 1) add_owners(&together, marked[i]);
    uint64_t limited_elsewhere = measure(judge, &together).bytes;
    add_owners(&together, matches);
    uint64_t rest = measure(judge, &together).bytes - limited_elsewhere;
    free(together.owners.items);
    return MAX(rest, size.bytes - size.indirect_bytes);
}
