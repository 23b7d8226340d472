// The types of the locals are a binary tree that never changes. A change makes new nodes only on the way to
// what differs, so states share the rest, and comparing two of them skips what they share.
#include "vm/verify/checker.h"

struct Locals {
    unsigned traits; // Of all the types below.
    union {
        Type type; // Where the node spans one local.
        struct {
            const Locals *left, *right;
        };
    };
};

typedef struct {
    unsigned first, count;
} Span;

static const Locals UNSET;

static const Locals *node_of(const Locals *locals) {
    return locals ? locals : &UNSET;
}

static Span whole(const Checker *c) {
    return (Span){0, MAX(c->code->max_locals, 1)};
}

static Span left_of(Span span) {
    return (Span){span.first, span.count / 2};
}

static Span right_of(Span span) {
    return (Span){span.first + span.count / 2, span.count - span.count / 2};
}

bool locals_have(const Locals *locals, unsigned traits) {
    return node_of(locals)->traits & traits;
}

static bool holds(const Locals *leaf, Type type) {
    return type_equals(node_of(leaf)->type, type) && node_of(leaf)->type.written == type.written;
}

// These two return one of the old nodes, `a` for choice, if it is what is asked for.
static const Locals *leaf(Checker *c, Type type, const Locals *a, const Locals *b) {
    if (holds(a, type)) return a;
    if (holds(b, type)) return b;
    unsigned traits = type_trait(type.kind) | (type.written ? TRAIT_WRITTEN : 0);
    return checker_keep(c, &(Locals){.traits = traits, .type = type}, 1, sizeof(Locals));
}

static const Locals *branch(Checker *c, const Locals *left, const Locals *right, const Locals *a,
                            const Locals *b) {
    if (node_of(a)->left == left && node_of(a)->right == right) return a;
    if (node_of(b)->left == left && node_of(b)->right == right) return b;
    Locals made = {.traits = node_of(left)->traits | node_of(right)->traits, .left = left, .right = right};
    return checker_keep(c, &made, 1, sizeof made);
}

Type locals_get(const Checker *c, const Locals *locals, unsigned index) {
    for (Span span = whole(c); locals && span.count > 1;) {
        bool left = index < right_of(span).first;
        locals = left ? locals->left : locals->right;
        span = left ? left_of(span) : right_of(span);
    }
    return node_of(locals)->type;
}

static const Locals *write_span(Checker *c, const Locals *old, Span span, Span written, const Type *types) {
    if (span.first >= written.first + written.count || written.first >= span.first + span.count ||
        (!old && !types) || !checker_spend(c, 1))
        return old;
    if (span.count == 1) return types ? leaf(c, types[span.first - written.first], old, NULL) : NULL;
    return branch(c, write_span(c, node_of(old)->left, left_of(span), written, types),
                  write_span(c, node_of(old)->right, right_of(span), written, types), old, NULL);
}

const Locals *locals_write(Checker *c, const Locals *locals, unsigned first, unsigned count,
                           const Type *types) {
    return write_span(c, locals, whole(c), (Span){first, count}, types);
}

typedef struct {
    unsigned traits;
    LocalChange *change;
    const void *context;
} Change;

static const Locals *change_span(Checker *c, const Locals *old, Span span, const Change *how) {
    if (!locals_have(old, how->traits) || !checker_spend(c, 1)) return old;
    if (span.count == 1) return leaf(c, how->change(old->type, how->context), old, NULL);
    return branch(c, change_span(c, old->left, left_of(span), how),
                  change_span(c, old->right, right_of(span), how), old, NULL);
}

const Locals *locals_change(Checker *c, const Locals *locals, unsigned traits, LocalChange *change,
                            const void *context) {
    return change_span(c, locals, whole(c), &(Change){traits, change, context});
}

typedef struct {
    LocalCombination *combine;
    const void *context;
} Combination;

static const Locals *combine_span(Checker *c, const Locals *a, const Locals *b, Span span,
                                  const Combination *how) {
    if (a == b || (!a && !locals_have(b, TRAIT_WRITTEN)) || !checker_spend(c, 1)) return a;
    if (span.count == 1)
        return leaf(c, how->combine(c, span.first, node_of(a)->type, node_of(b)->type, how->context), a, b);
    // Combining may load classes, so the order must not be left to the compiler.
    const Locals *left = combine_span(c, node_of(a)->left, node_of(b)->left, left_of(span), how);
    return branch(c, left, combine_span(c, node_of(a)->right, node_of(b)->right, right_of(span), how), a, b);
}

const Locals *locals_combine(Checker *c, const Locals *a, const Locals *b, LocalCombination *combine,
                             const void *context) {
    return combine_span(c, a, b, whole(c), &(Combination){combine, context});
}
