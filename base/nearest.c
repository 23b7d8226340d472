#include "base/nearest.h"

#include "base/memory.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 255, MOST_EDITS = 3, SHORTEST_PREFIX = 3 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours; UINT_MAX if there are more than `limit`.
static unsigned count_edits(const char *word, size_t length, const char *name, unsigned limit) {
    size_t name_length = strlen(name);
    if (MAX(length, name_length) - MIN(length, name_length) > limit) return UINT_MAX;
    unsigned rows[3][LONGEST_WORD + 1];
    for (size_t j = 0; j <= length; j++) rows[0][j] = (unsigned)j;
    for (size_t i = 1; i <= name_length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *second_above = rows[(i + 1) % 3];
        unsigned least = row[0] = (unsigned)i;
        for (size_t j = 1; j <= length; j++) {
            row[j] = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(row[j], above[j - 1] + !same_letter(name[i - 1], word[j - 1]));
            if (i > 1 && j > 1 && same_letter(name[i - 1], word[j - 2]) &&
                same_letter(name[i - 2], word[j - 1]))
                row[j] = MIN(row[j], second_above[j - 2] + 1);
            least = MIN(least, row[j]);
        }
        if (least > limit) return UINT_MAX;
    }
    unsigned edits = rows[name_length % 3][length];
    return edits <= limit ? edits : UINT_MAX;
}

void nearest_offer(Nearest *nearest, const char *name) {
    size_t length = strlen(nearest->word);
    if (length == 0 || length > LONGEST_WORD) return;
    const char *dot = strchr(nearest->word, '.') ? NULL : strrchr(name, '.');
    const char *compared = dot ? dot + 1 : name;
    unsigned distance =
        count_edits(nearest->word, length, compared, (unsigned)MIN(1 + length / 6, MOST_EDITS));
    if (distance == UINT_MAX && length >= SHORTEST_PREFIX &&
        strncasecmp(compared, nearest->word, length) == 0)
        distance = MOST_EDITS + 1;
    if (distance == UINT_MAX || (nearest->name && nearest->distance <= distance)) return;
    nearest->name = name;
    nearest->distance = distance;
}
