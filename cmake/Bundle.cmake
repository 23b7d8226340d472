# Adds to an installation the shared libraries that a bare system lacks, which is all but the C library's, and their
# licences. Packaging.cmake sets the folders, and names the libraries that are loaded on demand.
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GLOB programs "${prefix}/${PROGRAM_FOLDER}/*")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${LOADED_LIBRARIES} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|m|pthread|rt)\\.so")

foreach(library IN LISTS libraries LOADED_LIBRARIES)
  get_filename_component(name "${library}" NAME)
  get_filename_component(file "${library}" REALPATH)
  file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${BUNDLE_FOLDER}" TYPE FILE RENAME ${name})

  get_filename_component(real_name "${file}" NAME)
  execute_process(COMMAND dpkg-query --search "*/${real_name}" OUTPUT_VARIABLE owner)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(NOT EXISTS "/usr/share/doc/${package}/copyright")
    message(WARNING "The licence of ${file} is not in /usr/share/doc; add it before you pass the tarball on")
    continue()
  endif()
  get_filename_component(licence "/usr/share/doc/${package}/copyright" REALPATH)
  file(INSTALL "${licence}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${LICENCE_FOLDER}" TYPE FILE RENAME ${package})
endforeach()
