add_library(waste STATIC
  arrays.c
  containers.c
  duplicates.c
  instances.c
  kinds.c
  waste.c
)
target_link_libraries(waste PUBLIC diagnose PRIVATE PkgConfig::XXHASH)
