add_library(evidence STATIC
  measurements.c
  runs.c
  samples.c
  settle.c
  shape.c
  trends.c
)
target_link_libraries(evidence PUBLIC gclog heap)
