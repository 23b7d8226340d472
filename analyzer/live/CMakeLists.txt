add_library(live STATIC
  attach.c
  capture.c
  counters.c
  folder.c
  gc_logs.c
  handover.c
  jvm.c
  launch.c
  pauses.c
  recording.c
  sampler.c
  watch.c
)
target_link_libraries(live PUBLIC evidence gclog)
