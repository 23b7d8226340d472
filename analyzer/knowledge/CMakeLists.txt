add_library(knowledge STATIC binding.c cells.c knowledge.c load.c pack.c)
target_link_libraries(knowledge PUBLIC store yaml_file PRIVATE PkgConfig::XXHASH)

# A later pack has the last word, so the general ones come first.
file(GLOB library_packs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} packs/libraries/*.yaml)
option(HEAPSIFT_LIBRARY_PACKS "Compile in the packs on libraries; leave them out to measure the general evidence" ON)
if(NOT HEAPSIFT_LIBRARY_PACKS)
  set(library_packs "")
endif()
file(GLOB general_packs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} packs/*.yaml)
heapsift_embed(knowledge BUILT_IN_PACKS ${general_packs} ${library_packs})
