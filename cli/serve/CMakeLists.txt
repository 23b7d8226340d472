# The table of commands names these, and they run its commands, so the two libraries need each other.
add_library(serve STATIC browser.c explore.c http.c mcp.c open_dump.c parameters.c question.c routes.c tools.c)
target_link_libraries(serve PRIVATE cli PkgConfig::CJSON)
target_include_directories(serve PRIVATE ${MICROHTTPD_INCLUDE_DIRS})
if(HEAPSIFT_OS STREQUAL "posix")
  target_link_libraries(serve PRIVATE ${MICROHTTPD_LINK_LIBRARIES})
endif()

heapsift_embed(serve EXPLORER_PAGE page/explorer.html)
heapsift_embed(serve EXPLORER_SCRIPT page/api.js page/links.js page/trees.js page/answers.js page/forms.js page/views.js
               page/explorer.js)
heapsift_embed(serve EXPLORER_STYLE page/explorer.css)
# The SQL console reads its cookbook from the manual.
heapsift_embed(serve SQL_MANUAL ${PROJECT_SOURCE_DIR}/docs/sql.md)
