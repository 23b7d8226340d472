add_library(diagnose STATIC
  facts.c
  piles.c
  probes.c
  resources.c
  suspects.c
)
target_link_libraries(diagnose PUBLIC heap)
