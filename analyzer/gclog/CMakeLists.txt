add_library(gclog STATIC advice.c aside.c blocks.c draft.c event.c findings.c ids.c json.c layout.c legacy.c messages.c
            openj9.c order.c output.c pauses.c phases.c plateau.c points.c read.c reader.c recorded.c recording.c
            repeats.c rotation.c scan.c scratch.c
            sizing.c sources.c startup.c summarize.c summary.c table.c timeline.c trend.c unified.c watch.c window.c wrapper.c write.c)
target_link_libraries(gclog PUBLIC base jfr PkgConfig::SQLITE PRIVATE PkgConfig::CJSON PkgConfig::EXPAT PkgConfig::XXHASH)
