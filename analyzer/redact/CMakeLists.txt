add_library(redact STATIC
  keep.c
  redact.c
)
target_link_libraries(redact PUBLIC diagnose)
