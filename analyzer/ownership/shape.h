// What an accumulation point looks like: who owns it, what has gathered in it, and in what form.
#pragma once

#include "analyzer/ownership/accumulation.h"

// Its texts are the holdings' own.
typedef struct {
    const Link *links; // from a GC root down to it
    size_t link_count;
    int owner_link;    // among those, or -1
    const char *owner; // that link's name, or failing that a class's
    const char *class_name;
    ObjectIndex example; // its object that retains most

    uint64_t objects;     // more than one for a group of like objects
    uint64_t linked;      // how many of them follow another, if that is most of them; or else 0
    uint64_t threads;     // an estimate of how many threads hold it; 0 if its chain does not start at one
    uint64_t reclaimable; // the bytes that only soft or weak references hold

    // The class that most of its members have, or NULL: a map's values, or what references refer to.
    const char *member_class;
    uint64_t members;
    bool has_mixed_members;
    double nested_fan_out; // the largest along the heaviest chain below it

    // Small members may each keep something large that they were made from, as a sublist does. Else NULL.
    const char *pinned_class;
    uint64_t pinned;
} Shape;

Shape shape_of_point(Query *query, const Holdings *holdings, AccumulationPoint point, Arena *arena);
