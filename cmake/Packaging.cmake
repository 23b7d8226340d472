# The documents that are installed, and the packages: `cpack` in the build folder makes a deb and a tarball.
# Each program has its install() rule beside its target.
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(CODE "
  set(PROGRAM_FOLDER ${CMAKE_INSTALL_BINDIR})
  set(BUNDLE_FOLDER ${CMAKE_INSTALL_LIBDIR}/heapsift)
  set(LICENCE_FOLDER ${CMAKE_INSTALL_DOCDIR}/bundled)
  set(LOADED_LIBRARIES ${HEAPSIFT_LOADED_LIBRARIES})
  include(\"${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake\")"
  COMPONENT bundle EXCLUDE_FROM_ALL)
# CPack reads this once for each kind of package. The deb names its libraries instead.
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackBundle.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "if(CPACK_GENERATOR STREQUAL \"TGZ\")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS \"${PROJECT_BINARY_DIR};heapsift;bundle;/\")
endif()\n")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The heapsift project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds what holds the memory of a JVM, and whether it is a leak")
set(CPACK_PACKAGE_DESCRIPTION "heapsift diagnoses HPROF heap dumps and GC logs, and gates CI on memory budgets.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13 | libarchive13t64, libmicrohttpd12 | libmicrohttpd12t64")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openjdk-17-jdk-headless, sqlite3")
include(CPack)
