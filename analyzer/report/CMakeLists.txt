pkg_check_modules(REPORT_LIBRARIES REQUIRED IMPORTED_TARGET libcjson libutf8proc)

add_library(report STATIC chart.c csv.c document.c escape.c html.c html_chart.c html_table.c json.c junit.c
            markdown.c node.c pen.c render.c text.c text_chart.c text_table.c value.c)
target_link_libraries(report PUBLIC base PRIVATE PkgConfig::REPORT_LIBRARIES)
heapsift_embed(report PAGE_TEMPLATE page/page.html)
heapsift_embed(report PAGE_STYLE page/page.css page/figures.css)
heapsift_embed(report PAGE_SCRIPT page/page.js page/table.js page/treemap.js)
