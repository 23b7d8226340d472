#include "vm/jni/elf.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The linker puts this at the program's own header.
extern const Elf64_Ehdr __ehdr_start;

static bool lies_within(size_t size, uint64_t offset, uint64_t length) {
    return offset <= size && length <= size - offset;
}

static bool visit_imports(const char *file, size_t size, NameVisitor *visit, void *context) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (size < sizeof *header || memcmp(file, ELFMAG, SELFMAG) != 0 ||
        header->e_machine != __ehdr_start.e_machine ||
        !lies_within(size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM || table->sh_link >= header->e_shnum) continue;
        const Elf64_Shdr *names = &sections[table->sh_link];
        if (!lies_within(size, table->sh_offset, table->sh_size) ||
            !lies_within(size, names->sh_offset, names->sh_size))
            return false;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
        for (size_t i = 1; i < table->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_shndx == SHN_UNDEF && symbols[i].st_name < names->sh_size)
                visit(file + names->sh_offset + symbols[i].st_name, context);
        return true;
    }
    return false;
}

bool elf_visit_imports(const char *path, NameVisitor *visit, void *context, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    char *file = descriptor >= 0 && fstat(descriptor, &status) == 0
                     ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                     : MAP_FAILED;
    if (file == MAP_FAILED) error_environment(error, "Cannot read %s: %s", path, strerror(errno));
    if (descriptor >= 0) close(descriptor);
    if (file == MAP_FAILED) return false;
    bool read = visit_imports(file, (size_t)status.st_size, visit, context);
    munmap(file, (size_t)status.st_size);
    return read || error_environment(error, "%s is not a shared library for this machine", path);
}

enum { MAX_SYMBOLS = 1024, BUCKETS = 251, NAME_BYTES = 32 << 10, VERSION_INDEX = 2 };

// A whole library, which is loaded as one segment.
typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[10];
    Elf64_Verdef version;
    Elf64_Verdaux version_name;
    struct {
        uint32_t bucket_count, chain_count, buckets[BUCKETS], chains[MAX_SYMBOLS];
    } hash;
    Elf64_Versym versions[MAX_SYMBOLS];
    Elf64_Sym symbols[MAX_SYMBOLS];
    char names[NAME_BYTES];
} StandIn;

// The function of the System V ABI.
static uint32_t hash_name(const char *name) {
    uint32_t hash = 0;
    while (*name) {
        hash = (hash << 4) + (uint8_t)*name++;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static uint32_t add_name(StandIn *image, size_t *used, const char *name) {
    size_t start = *used, size = strlen(name) + 1;
    *used += size;
    if (*used <= NAME_BYTES) memcpy(image->names + start, name, size);
    return (uint32_t)start;
}

static void write_headers(StandIn *image, uint32_t library_name, size_t name_bytes) {
    image->header =
        (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                     .e_type = ET_DYN,
                     .e_machine = __ehdr_start.e_machine,
                     .e_version = EV_CURRENT,
                     .e_flags = __ehdr_start.e_flags,
                     .e_phoff = offsetof(StandIn, segments),
                     .e_ehsize = sizeof image->header,
                     .e_phentsize = sizeof *image->segments,
                     .e_phnum = COUNT_OF(image->segments)};
    image->segments[0] = (Elf64_Phdr){.p_type = PT_LOAD,
                                      .p_flags = PF_R | PF_W,
                                      .p_filesz = sizeof *image,
                                      .p_memsz = sizeof *image,
                                      .p_align = (size_t)getpagesize()};
    image->segments[1] = (Elf64_Phdr){.p_type = PT_DYNAMIC,
                                      .p_flags = PF_R | PF_W,
                                      .p_offset = offsetof(StandIn, dynamic),
                                      .p_vaddr = offsetof(StandIn, dynamic),
                                      .p_filesz = sizeof image->dynamic,
                                      .p_memsz = sizeof image->dynamic};
    // Without this one, the loader would make all stacks executable.
    image->segments[2] = (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
    const Elf64_Dyn DYNAMIC[COUNT_OF(image->dynamic)] = {
        {DT_SONAME, {library_name}},
        {DT_HASH, {offsetof(StandIn, hash)}},
        {DT_STRTAB, {offsetof(StandIn, names)}},
        {DT_STRSZ, {name_bytes}},
        {DT_SYMTAB, {offsetof(StandIn, symbols)}},
        {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_VERSYM, {offsetof(StandIn, versions)}},
        {DT_VERDEF, {offsetof(StandIn, version)}},
        {DT_VERDEFNUM, {1}},
    };
    memcpy(image->dynamic, DYNAMIC, sizeof DYNAMIC);
}

static bool load_image(const StandIn *image, const char *library, Error *error) {
    int descriptor = memfd_create(library, MFD_CLOEXEC);
    bool loaded = (descriptor >= 0 && write(descriptor, image, sizeof *image) == sizeof *image) ||
                  error_environment(error, "Cannot make a stand-in for %s: %s", library, strerror(errno));
    // As HotSpot's is, it is global, for libraries that look for the VM by its functions' names.
    if (loaded && !dlopen(os_descriptor_path(descriptor).text, RTLD_NOW | RTLD_GLOBAL))
        loaded = error_environment(error, "Cannot load a stand-in for %s: %s", library, dlerror());
    if (descriptor >= 0) close(descriptor);
    return loaded;
}

bool elf_load_stand_in(const char *library, const char *version, const char *const *names, size_t count,
                       SymbolFinder *find, Error *error) {
    StandIn *image = memory_new(1, sizeof *image);
    size_t used = 1;
    for (uint32_t i = 1; i <= count && i < MAX_SYMBOLS; i++) {
        const char *name = names[i - 1];
        image->symbols[i] = (Elf64_Sym){.st_name = add_name(image, &used, name),
                                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                        .st_shndx = SHN_ABS,
                                        .st_value = (uintptr_t)find(name)};
        image->versions[i] = VERSION_INDEX;
        uint32_t *bucket = &image->hash.buckets[hash_name(name) % BUCKETS];
        image->hash.chains[i] = *bucket;
        *bucket = i;
    }
    image->hash.bucket_count = BUCKETS;
    image->hash.chain_count = (uint32_t)count + 1;
    image->version = (Elf64_Verdef){.vd_version = VER_DEF_CURRENT,
                                    .vd_ndx = VERSION_INDEX,
                                    .vd_cnt = 1,
                                    .vd_hash = hash_name(version),
                                    .vd_aux = sizeof image->version};
    image->version_name.vda_name = add_name(image, &used, version);
    uint32_t library_name = add_name(image, &used, library);
    write_headers(image, library_name, used);
    bool loaded = count < MAX_SYMBOLS && used <= NAME_BYTES
                      ? load_image(image, library, error)
                      : error_environment(error, "This JDK needs too many functions of %s", library);
    free(image);
    return loaded;
}

typedef struct {
    const char *folder;
    SymbolFinder *find;
} Redirection;

// Some systems leave the dynamic section's addresses as they are in the file, and others add the base.
static const void *dynamic_address(const struct dl_phdr_info *library, uint64_t address) {
    return (const void *)(address < library->dlpi_addr ? library->dlpi_addr + address : address);
}

static void redirect_library(const struct dl_phdr_info *library, const Elf64_Dyn *dynamic,
                             SymbolFinder *find) {
    uint64_t values[DT_NUM] = {0};
    for (; dynamic->d_tag != DT_NULL; dynamic++)
        if (dynamic->d_tag < DT_NUM) values[dynamic->d_tag] = dynamic->d_un.d_val;
    const Elf64_Sym *symbols = dynamic_address(library, values[DT_SYMTAB]);
    const char *names = dynamic_address(library, values[DT_STRTAB]);
    const uint64_t TABLES[][2] = {{values[DT_JMPREL], values[DT_PLTRELSZ]},
                                  {values[DT_RELA], values[DT_RELASZ]}};
    for (size_t table = 0; table < COUNT_OF(TABLES); table++) {
        const Elf64_Rela *entries = dynamic_address(library, TABLES[table][0]);
        for (size_t i = 0; i < TABLES[table][1] / sizeof *entries; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
            const void *function =
                symbol->st_name && symbol->st_shndx == SHN_UNDEF ? find(names + symbol->st_name) : NULL;
            const void **slot = (const void **)(library->dlpi_addr + entries[i].r_offset);
            if (!function || *slot == function) continue;
            void *page = (void *)((uintptr_t)slot & -(uintptr_t)getpagesize());
            if (mprotect(page, 1, PROT_READ | PROT_WRITE) == 0) *slot = function;
        }
    }
}

static int redirect_if_in_folder(struct dl_phdr_info *library, __attribute__((unused)) size_t size,
                                 void *context) {
    const Redirection *redirection = context;
    const char *path = library->dlpi_name;
    if (!text_starts_with(path, redirection->folder) || strchr(path + strlen(redirection->folder), '/'))
        return 0;
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum;
         segment++)
        if (segment->p_type == PT_DYNAMIC)
            redirect_library(library, (const Elf64_Dyn *)(library->dlpi_addr + segment->p_vaddr),
                             redirection->find);
    return 0;
}

void elf_redirect_imports(const char *folder, SymbolFinder *find) {
    dl_iterate_phdr(redirect_if_in_folder, &(Redirection){folder, find});
}
