// Finds the name that a mistyped word was meant to be:
//
//     Nearest nearest = {.word = typed};
//     for (each name) nearest_offer(&nearest, name);
//     if (nearest.name) ...
#pragma once

typedef struct {
    const char *word;
    const char *name; // The best one offered, not copied; NULL while none is close. The first wins a tie.
    unsigned distance;
} Nearest;

// Letter case is ignored. A word without a dot is compared with the name's last part, so "hashmap" finds
// "java.util.HashMap".
void nearest_offer(Nearest *nearest, const char *name);
