add_library(hprof STATIC archived.c condensed.c damage.c file.c format.c header.c items.c members.c names.c open.c outline.c parts.c
            plain_copy.c preload.c redacted.c seek_table.c unpack.c unpacker.c writer.c zeros.c)
target_link_libraries(hprof PUBLIC base PRIVATE PkgConfig::XXHASH)
