pkg_check_modules(REPORT_LIBRARIES REQUIRED IMPORTED_TARGET libcjson libutf8proc)

add_library(report STATIC chart.c csv.c document.c escape.c json.c markdown.c pen.c render.c text.c text_chart.c
            text_table.c value.c)
target_link_libraries(report PUBLIC base PRIVATE PkgConfig::REPORT_LIBRARIES)
