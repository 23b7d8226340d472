add_library(redact STATIC
  keep.c
  redact.c
  shared_boxes.c
  slots.c
)
target_link_libraries(redact PUBLIC diagnose)
