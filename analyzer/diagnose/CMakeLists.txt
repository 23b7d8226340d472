add_library(diagnose STATIC
  advice.c
  biography.c
  facts.c
  other_run.c
  piles.c
  pools.c
  probe_bounds.c
  probe_contents.c
  probe_holder.c
  probes.c
  request.c
  resources.c
  rules.c
  situation.c
  suspect_text.c
  suspects.c
  verdict.c
)
target_link_libraries(diagnose PUBLIC gclog growth heap PRIVATE PkgConfig::XXHASH)
