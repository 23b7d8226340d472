add_library(sql_tables STATIC cursor.c functions.c host.c listings.c lookup.c plan.c tables.c vias.c virtual_tables.c)
target_link_libraries(sql_tables PUBLIC gclog ownership)

add_library(sql STATIC database.c)
target_link_libraries(sql PUBLIC sql_tables)

add_library(extension MODULE extension.c)
target_link_libraries(extension PRIVATE index sql_tables)
# SQLite unloads an extension whose start fails, and would later call the functions that it had registered.
target_link_options(extension PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
set_target_properties(extension PROPERTIES OUTPUT_NAME heapsift LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS extension DESTINATION ${CMAKE_INSTALL_LIBDIR})
