#include "vm/classfile/jimage.h"

#include "vm/classfile/descriptor.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The file is in the machine's byte order. After the header come a perfect hash (a redirect and an offset for
// each entry), the entries' attributes, the strings, and the resources.
typedef struct {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
} Header;

enum { MODULE = 1, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, ATTRIBUTE_COUNT };
enum { HASH_MULTIPLIER = 0x01000193 };

static struct {
    Bytes contents;
    uint32_t length;
    const int32_t *redirects;
    const uint32_t *offsets;
    const uint8_t *locations, *resources;
    const char *strings;
} image;

static uint32_t hash_path(const char *path, uint32_t seed) {
    for (; *path; path++) seed = seed * HASH_MULTIPLIER ^ (uint8_t)*path;
    return seed & INT32_MAX;
}

static bool find_location(const char *module, const char *class_name, uint64_t attributes[ATTRIBUTE_COUNT]) {
    Name path = {""}, found = {""};
    name_append(&path, "/%s/%s.class", module, class_name);
    int32_t redirect = image.redirects[hash_path(path.text, HASH_MULTIPLIER) % image.length];
    if (!redirect) return false;
    uint32_t index =
        redirect < 0 ? (uint32_t)(-1 - redirect) : hash_path(path.text, (uint32_t)redirect) % image.length;
    for (const uint8_t *at = image.locations + image.offsets[index]; *at >> 3;) {
        unsigned kind = (*at >> 3) % ATTRIBUTE_COUNT;
        for (unsigned length = (*at++ & 7) + 1; length; length--)
            attributes[kind] = attributes[kind] << 8 | *at++;
    }
    // The hash is perfect only for the names that are present.
    name_append(&found, "/%s/%s/%s.%s", image.strings + attributes[MODULE],
                image.strings + attributes[PARENT], image.strings + attributes[BASE],
                image.strings + attributes[EXTENSION]);
    return strcmp(path.text, found.text) == 0;
}

static bool read_index(void) {
    Bytes rest = image.contents;
    const Header *header = (const Header *)bytes_take(&rest, sizeof *header).at;
    if (!header || header->magic != 0xcafedada || header->version != 0x10000 || !header->table_length)
        return false;
    image.length = header->table_length;
    image.redirects = (const int32_t *)bytes_take(&rest, (size_t)image.length * 4).at;
    image.offsets = (const uint32_t *)bytes_take(&rest, (size_t)image.length * 4).at;
    image.locations = bytes_take(&rest, header->locations_size).at;
    image.strings = (const char *)bytes_take(&rest, header->strings_size).at;
    image.resources = rest.at;
    return !rest.overrun;
}

bool jimage_open(const char *path, void *address_hint, Error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return error_errno(error, "cannot open %s", path);
    struct stat status;
    void *start = fstat(file, &status)
                      ? MAP_FAILED
                      : mmap(address_hint, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED) error_errno(error, "cannot map %s", path);
    close(file);
    if (start == MAP_FAILED) return false;
    image.contents = (Bytes){.at = start, .left = (size_t)status.st_size};
    uint64_t object[ATTRIBUTE_COUNT] = {0};
    if (!read_index() || !find_location("java.base", "java/lang/Object", object))
        return error_input(error, "%s is not a JDK's module image", path);
    return !object[COMPRESSED_SIZE] ||
           error_input(error, "%s was compressed by jlink; set JAVA_HOME to a full JDK 17", path);
}

Bytes jimage_contents(void) {
    return image.contents;
}

Bytes jimage_find_class(const char *module, const char *class_name) {
    uint64_t attributes[ATTRIBUTE_COUNT] = {0};
    if (!find_location(module, class_name, attributes)) return (Bytes){0};
    Bytes rest = image.contents;
    bytes_take(&rest, (size_t)(image.resources - rest.at) + attributes[OFFSET]);
    return bytes_take(&rest, attributes[SIZE]);
}
