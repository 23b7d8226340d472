pkg_check_modules(GCLOG_LIBRARIES REQUIRED IMPORTED_TARGET expat libcjson)
pkg_check_modules(GCLOG_SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

add_library(gclog STATIC advice.c aside.c blocks.c event.c findings.c ids.c json.c layout.c legacy.c messages.c
            openj9.c order.c output.c pauses.c phases.c plateau.c points.c read.c reader.c recorded.c recording.c
            repeats.c rotation.c scan.c scratch.c
            sizing.c sources.c startup.c summarize.c summary.c table.c timeline.c trend.c unified.c watch.c window.c write.c)
target_link_libraries(gclog PUBLIC base jfr PkgConfig::GCLOG_SQLITE PRIVATE PkgConfig::GCLOG_LIBRARIES PkgConfig::XXHASH)
