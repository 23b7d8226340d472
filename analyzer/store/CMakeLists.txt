add_library(store STATIC blob_pages.c chunk_memory.c classes.c column.c column_writer.c model.c provenance.c schema.c seal.c
    stacks.c store.c summary.c)
target_link_libraries(store PUBLIC hprof PkgConfig::SQLITE PRIVATE PkgConfig::XXHASH)
