// A name is read as parts, which are runs of letters and digits, and the gaps between them. Only the shapes
// that pools use pass, so data of a form that nobody foresaw is cut too.
#include "analyzer/heap/thread_names.h"

#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#define CUT_MARK "…"
// How a character reads that `redact` has blanked.
#define BLANKED "\uFFFD"
#define JOINERS "-_."
#define OPENERS JOINERS " #$([:,"
#define SEPARATORS OPENERS ")]"

enum {
    MOST_BYTES = 120,
    MOST_PARTS = MOST_BYTES / 2 + 4,
    LONGEST_WORD = 48,
    // In digits.
    SHORT_ID = 3,
    LONGEST_COUNTER = 4,
    LONGEST_PORT = 5,
    LONGEST_POOL_NUMBER = 10,
    SHORTEST_HASH = 5,
    LONGEST_HASH = 8,
};

typedef struct {
    size_t start, end;
} Part;

typedef struct {
    const Knowledge *knowledge;
    const char *text;
    size_t length;
    Part parts[MOST_PARTS];
    int count;
} Name;

static char at(const Name *name, size_t place) {
    return place < name->length ? name->text[place] : '\0';
}

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

static bool is_in_part(char letter) {
    return isalnum((unsigned char)letter) || !isascii((unsigned char)letter);
}

static bool is_word(const Name *name, Part part, WordSet set) {
    char word[LONGEST_WORD + 1];
    size_t length = part.end - part.start;
    if (length == 0 || length > LONGEST_WORD) return false;
    for (size_t i = 0; i < length; i++) word[i] = (char)tolower((unsigned char)name->text[part.start + i]);
    word[length] = '\0';
    return knowledge_has_word(name->knowledge, set, word);
}

// A pool's word such as "I/O" is one part, whatever is in it.
static void split(Name *name) {
    name->count = 0;
    for (size_t place = 0; place < name->length && name->count < MOST_PARTS; place++) {
        if (!is_in_part(name->text[place])) continue;
        Part part = {place, place};
        while (is_in_part(at(name, part.end))) part.end++;
        Part longer = part;
        while (is_in_part(at(name, longer.end)) || is_one_of(at(name, longer.end), "./")) longer.end++;
        if (longer.end > part.end && is_word(name, longer, WORDS_THREAD_WORDS)) part = longer;
        name->parts[name->count++] = part;
        place = part.end;
    }
}

// Empty outside the name.
static Part part_at(const Name *name, int index) {
    return index >= 0 && index < name->count ? name->parts[index] : (Part){0};
}

// The one character between that part and the next, or 0.
static char gap_after(const Name *name, int index) {
    Part part = part_at(name, index);
    return part.end > 0 && part_at(name, index + 1).start == part.end + 1 ? name->text[part.end] : '\0';
}

// The part's length if it has only those characters, or else 0.
static size_t length_if_only(const Name *name, Part part, const char *letters) {
    size_t length = part.end - part.start;
    return strspn(name->text + part.start, letters) >= length ? length : 0;
}

static size_t digits_of(const Name *name, int index) {
    return length_if_only(name, part_at(name, index), "0123456789");
}

static size_t hex_digits_of(const Name *name, int index) {
    return length_if_only(name, part_at(name, index), "0123456789abcdefABCDEF");
}

static bool is_pool_word(const Name *name, int index) {
    return is_word(name, part_at(name, index), WORDS_THREAD_WORDS);
}

static bool is_counter(const Name *name, int index) {
    return digits_of(name, index) > 0 && digits_of(name, index) <= LONGEST_COUNTER;
}

// As in "Scheduler-6d06d69c-1" and "CacheManager@6d06d69c".
static bool is_identity_hash(const Name *name, int index) {
    size_t length = hex_digits_of(name, index);
    if (length < SHORTEST_HASH || length > LONGEST_HASH) return false;
    if (gap_after(name, index - 1) == '@') return gap_after(name, index) != '.';
    return gap_after(name, index) == '-' && is_counter(name, index + 1) && index + 2 == name->count &&
           length > LONGEST_PORT && !is_word(name, part_at(name, index - 1), WORDS_ID_LABELS);
}

// A long number is an id, unless it counts threads or pools.
static bool is_id(const Name *name, int index, Part label, size_t digits) {
    if (digits > LONGEST_POOL_NUMBER) return true;
    if (digits >= SHORT_ID && is_word(name, label, WORDS_ID_LABELS)) return true;
    return digits > LONGEST_COUNTER && !is_word(name, label, WORDS_THREAD_WORDS) &&
           !(gap_after(name, index) == '-' && is_pool_word(name, index + 1));
}

// Also an IP address, a version, a date, a telephone number or the start of a UUID.
static bool is_numeric_data(const Name *name, int index) {
    char gap = gap_after(name, index);
    size_t digits = digits_of(name, index), next = digits_of(name, index + 1),
           third = digits_of(name, index + 2);
    if (next && gap == '.') return true;
    if (next && third && gap && gap == gap_after(name, index + 1) && digits + next + third > LONGEST_PORT)
        return true;
    bool is_port = gap_after(name, index - 1) == ':' && digits <= LONGEST_PORT;
    return !is_port && is_id(name, index, part_at(name, index - 1), digits);
}

static bool starts_hex_groups(const Name *name, int index) {
    enum { GROUP = 4, UUID_HEAD = 8 };
    size_t length = hex_digits_of(name, index), end = part_at(name, index).end;
    if (length == UUID_HEAD)
        return gap_after(name, index) == '-' && hex_digits_of(name, index + 1) == GROUP &&
               hex_digits_of(name, index + 2) == GROUP;
    return length > 0 && length <= GROUP && at(name, end) == ':' &&
           (at(name, end + 1) == ':' ||
            (hex_digits_of(name, index + 1) && at(name, part_at(name, index + 1).end) == ':'));
}

// Words have vowels, change case seldom, and have at most a small number inside.
static bool is_token(const Name *name, Part stem) {
    enum { MOST_CONSONANTS = 6, LONGEST_MIXED = 7, FEW_HUMPS = 3, LEAST_PER_HUMP = 3 };
    size_t length = stem.end - stem.start, humps = 0, digits = 0, capitals = 0, consonants = 0;
    unsigned char before = '\0';
    for (size_t place = stem.start; place < stem.end; before = (unsigned char)name->text[place++]) {
        unsigned char letter = (unsigned char)name->text[place];
        bool starts_hump =
            !before || !isdigit(letter) != !isdigit(before) || (isupper(letter) && !isupper(before));
        humps += starts_hump;
        digits += isdigit(letter) != 0;
        capitals += isupper(letter) != 0;
        consonants = islower(letter) && !is_one_of((char)letter, "aeiouy") ? consonants + 1 : 0;
        if (consonants > MOST_CONSONANTS) return true;
    }
    bool has_one_case = capitals == 0 || capitals + digits == length;
    return length > LONGEST_WORD || digits >= SHORT_ID ||
           (digits && has_one_case && length > LONGEST_MIXED) ||
           (humps > FEW_HUMPS && length < humps * LEAST_PER_HUMP);
}

// As in "api.example.com" and "payroll.csv".
static bool starts_host_or_file(const Name *name, int index) {
    int last = index;
    while (gap_after(name, last) == '.') last++;
    return last > index && is_word(name, part_at(name, last), WORDS_HOST_AND_FILE_ENDINGS);
}

// As in "GET orders", "select name" and "for alice", but not in "Update Thread".
static bool introduces_data(const Name *name, int index) {
    Part part = part_at(name, index);
    return at(name, part.end) == ' ' && is_word(name, part, WORDS_DATA_INTRODUCERS) &&
           !(gap_after(name, index) && is_pool_word(name, index + 1));
}

static bool is_data(const Name *name, int index) {
    Part part = name->parts[index], stem = part;
    if (part.end > MOST_BYTES || starts_hex_groups(name, index) || introduces_data(name, index)) return true;
    if (is_pool_word(name, index) || is_identity_hash(name, index)) return false;
    if (digits_of(name, index)) return is_numeric_data(name, index);
    if (hex_digits_of(name, index) > SHORTEST_HASH &&
        strcspn(name->text + part.start, "0123456789") < part.end - part.start)
        return true;
    while (isdigit((unsigned char)name->text[stem.end - 1])) stem.end--;
    return is_token(name, stem) || is_id(name, index, stem, part.end - stem.end);
}

// Where the run of joined parts begins that ends with that one. A counter or a pool's word ends the search.
static size_t start_of_run(const Name *name, int index, const char *joiners) {
    for (;; index--) {
        bool is_pools =
            gap_after(name, index) != '.' && (is_counter(name, index) || is_pool_word(name, index));
        if (is_pools && !is_one_of(at(name, name->parts[index].end), "@:")) return name->parts[index].end;
        if (!is_one_of(gap_after(name, index - 1), joiners)) return name->parts[index].start;
    }
}

// Where the data begins that the gap before that part shows, or SIZE_MAX. The word before the sign belongs to
// it: a key, a scheme, a folder, or the first half of an e-mail address.
static size_t find_data_in_gap(const Name *name, int index) {
    size_t first = part_at(name, index - 1).end;
    for (size_t place = first; place < (index < name->count ? name->parts[index].start : name->length);
         place++) {
        char sign = name->text[place], next = at(name, place + 1);
        bool ends_scheme = sign == ':' && is_one_of(next, "/\\");
        if (sign == ':' && next && !ends_scheme && !isdigit((unsigned char)next)) return place;
        if (is_one_of(sign, SEPARATORS) && !ends_scheme) continue;
        if (sign == '@' && is_identity_hash(name, index)) continue;
        bool follows_word = index > 0 && place == first && is_one_of(sign, "@+=/\\:?&%");
        return follows_word ? start_of_run(name, index - 1, is_one_of(sign, "@+") ? JOINERS : ".") : place;
    }
    return SIZE_MAX;
}

static size_t find_data(const Name *name) {
    for (int index = 0; index <= name->count; index++) {
        size_t place = find_data_in_gap(name, index);
        if (place != SIZE_MAX) return place;
        if (index == name->count) break;
        if (starts_host_or_file(name, index)) return start_of_run(name, index, JOINERS);
        if (!is_data(name, index)) continue;
        // It may stand in the middle of an e-mail address.
        int last = index;
        while (is_one_of(gap_after(name, last), JOINERS)) last++;
        bool is_address = index > 0 && gap_after(name, last) == '@' && !is_identity_hash(name, last + 1) &&
                          is_one_of(gap_after(name, index - 1), JOINERS);
        return is_address ? start_of_run(name, index - 1, JOINERS) : name->parts[index].start;
    }
    return SIZE_MAX;
}

size_t thread_name_safe_length(const Knowledge *knowledge, const char *text) {
    Name name = {.knowledge = knowledge, .text = text, .length = strlen(text)};
    const char *const ends[] = {strstr(text, CUT_MARK), strstr(text, BLANKED)};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]) name.length = MIN(name.length, (size_t)(ends[i] - text));
    // A part may have passed only for what follows it, so what is left is read again.
    for (;;) {
        split(&name);
        size_t place = find_data(&name);
        if (place == SIZE_MAX) return name.length;
        assert(place < name.length);
        while (place > 0 && is_one_of(text[place - 1], OPENERS)) place--;
        name.length = place;
    }
}

const char *thread_name_cut(const Knowledge *knowledge, const char *name, Arena *arena) {
    size_t length = thread_name_safe_length(knowledge, name);
    return name[length] ? arena_format(arena, "%.*s" CUT_MARK, (int)length, name) : name;
}

bool thread_name_is_cut(const char *name) {
    return text_ends_with(name, CUT_MARK);
}
