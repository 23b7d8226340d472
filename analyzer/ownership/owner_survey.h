// One pass over all references, which gathers what measuring owners needs: each owner's references, and the
// shares. A share is a reference by which an object holds another that is not charged to it.
#pragma once

#include "analyzer/ownership/cross_references.h"
#include "analyzer/ownership/holder_tree.h"

typedef enum {
    SHARE_DATA,          // to a collection, an array or a string, or to a member
    SHARE_LOCAL,         // to any other object that is charged to a local
    SHARE_THREAD_LOCAL,  // from a ThreadLocal to one of its values
    SHARE_PART,          // see cross_references.h
    SHARE_PLATFORM_PART, // the same, to an object of the JDK
    SHARE_KIND_COUNT
} ShareKind;

typedef struct {
    uint64_t sharers; // a bit for each of 64 places that has shares
    uint64_t earlier; // how many places before those have any
} SharerWord;

typedef struct {
    HolderTree tree;
    References *references; // by owner
    Reference *all_references;

    // The shares are in the order of their sources' places, so those of a subtree lie together.
    SharerWord *words;
    uint64_t *first_shares; // by sharer, and one more
    Place *share_targets;
    uint8_t *share_kinds;
    uint64_t sharer_count;

    CrossReferences crossing;
} OwnerSurvey;

// Only the wanted owners get their references.
OwnerSurvey owner_survey_run(Query *query, const OwnerList *list, const bool *is_wanted);
void owner_survey_destroy(OwnerSurvey *survey);

static inline uint64_t owner_survey_sharers_before(const OwnerSurvey *survey, Place place) {
    SharerWord word = survey->words[place / 64];
    return word.earlier + (uint64_t)__builtin_popcountll(word.sharers & (((uint64_t)1 << place % 64) - 1));
}

// The shares of the objects from one place up to another.
static inline Edges owner_survey_shares(const OwnerSurvey *survey, Place first, Place end) {
    uint64_t low = owner_survey_sharers_before(survey, first),
             high = owner_survey_sharers_before(survey, end);
    return low == high ? (Edges){0} : (Edges){survey->first_shares[low], survey->first_shares[high]};
}
