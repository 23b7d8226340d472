add_library(evidence STATIC
  measurements.c
  recording.c
  recording_samples.c
  recording_sites.c
  recording_suspects.c
  runs.c
  samples.c
  settle.c
  shape.c
  trends.c
)
target_link_libraries(evidence PUBLIC gclog heap ownership)
