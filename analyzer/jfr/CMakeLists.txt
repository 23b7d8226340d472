add_library(jfr STATIC chunk.c jvm.c reader.c types.c value.c)
target_link_libraries(jfr PUBLIC base PRIVATE hprof)
