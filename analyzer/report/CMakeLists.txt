add_library(report STATIC chart.c csv.c document.c escape.c html.c html_chart.c html_table.c json.c junit.c
            markdown.c node.c pen.c render.c text.c text_chart.c text_table.c value.c)
target_link_libraries(report PUBLIC base PRIVATE PkgConfig::CJSON PkgConfig::UTF8PROC)
heapsift_embed(report PAGE_TEMPLATE page/page.html)
heapsift_embed(report PAGE_STYLE page/page.css page/figures.css)
heapsift_embed(report PAGE_SCRIPT page/page.js page/table.js page/treemap.js page/chart.js)
heapsift_embed(report REPORT_SCRIPT page/report.js)

# The library that makes charts zoom goes into each page that has one, with its licence.
find_file(HEAPSIFT_DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs NO_DEFAULT_PATH
          DOC "dygraph.min.js of dygraphs 2")
set(HEAPSIFT_DYGRAPHS_LICENCE /usr/share/doc/libjs-dygraphs/copyright CACHE FILEPATH "The licence of dygraphs")
set(library "")
if(HEAPSIFT_DYGRAPHS)
  file(READ ${HEAPSIFT_DYGRAPHS} library)
  string(REGEX REPLACE "//# sourceMappingURL=.*" "" library "${library}")
  # Slim container images leave out /usr/share/doc. The script's own first line names its licence.
  if(EXISTS ${HEAPSIFT_DYGRAPHS_LICENCE})
    file(READ ${HEAPSIFT_DYGRAPHS_LICENCE} licence)
    string(REPLACE "\t" "    " licence "${licence}")
    string(PREPEND library "/*\n${licence}*/\n")
  endif()
else()
  message(WARNING "Without dygraphs 2, charts will not zoom; set HEAPSIFT_DYGRAPHS to its dygraph.min.js")
endif()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/dygraph.new "${library}\n")
configure_file(${CMAKE_CURRENT_BINARY_DIR}/dygraph.new dygraph.js COPYONLY)
heapsift_embed(report CHART_LIBRARY ${CMAKE_CURRENT_BINARY_DIR}/dygraph.js)
