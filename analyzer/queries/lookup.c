#include "analyzer/queries/lookup.h"

#include "analyzer/heap/search.h"
#include "base/parse.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static bool find_address(const Heap *heap, const char *address, ObjectIndex *object, Error *error) {
    const char *digits = address + (strncasecmp(address, "0x", 2) == 0 ? 2 : 0);
    if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return error_input(
            error, "'%s' is not an address; they look like 0x7ff00010, and `heapsift dominators` lists some",
            address);
    errno = 0;
    uint64_t number = strtoull(digits, NULL, 16), decimal;
    bool fits = errno != ERANGE;
    *object = parse_count(address, &decimal) ? heap_find(heap, decimal) : NO_OBJECT;
    if (*object == NO_OBJECT && fits) *object = heap_find(heap, number);
    return *object != NO_OBJECT || error_input(error, "no object starts at %s in this dump", address);
}

static bool find_class(const Heap *heap, const char *pattern, ObjectIndex *object, Arena *arena,
                       Error *error) {
    const Class *classes = heap->classes.items;
    const bool *is_chosen = search_classes(heap, pattern, arena, error);
    *object = NO_OBJECT;
    for (ClassIndex i = 0; is_chosen && i < heap->classes.count; i++) {
        if (!is_chosen[i]) continue;
        if (*object != NO_OBJECT)
            return error_input(error,
                               "several classes match '%s', such as %s at %s and %s at %s; give an address",
                               pattern, classes[*object].name, text_address(classes[*object].address).text,
                               classes[i].name, text_address(classes[i].address).text);
        *object = i;
    }
    return is_chosen;
}

ObjectIndex lookup_object(const Heap *heap, const char *text, Error *error) {
    Arena arena = {0};
    Error of_class;
    ObjectIndex object = NO_OBJECT;
    bool is_found =
        find_address(heap, text, &object, error) || find_class(heap, text, &object, &arena, &of_class);
    // Without a dot it was most likely meant as an address, unless several classes match.
    if (!is_found && (strchr(text, '.') || object != NO_OBJECT)) *error = of_class;
    arena_destroy(&arena);
    return is_found ? object : NO_OBJECT;
}
