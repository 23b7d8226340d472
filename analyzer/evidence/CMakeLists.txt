add_library(evidence STATIC
  account.c
  crash_log.c
  fields.c
  files.c
  flags.c
  heap_mappings.c
  histogram.c
  measurements.c
  native_memory.c
  process.c
  recording.c
  recording_samples.c
  recording_sites.c
  recording_suspects.c
  reports.c
  runs.c
  samples.c
  settle.c
  shape.c
  thread_dump.c
  trends.c
)
target_link_libraries(evidence PUBLIC gclog index ownership PRIVATE PkgConfig::CJSON)
