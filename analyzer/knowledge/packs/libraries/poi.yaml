---
name: poi
requires: org.apache.poi

causes:
  - through: org.apache.poi.hssf.* org.apache.poi.xssf.usermodel.* org.apache.poi.xssf.model.* org.apache.xmlbeans.impl.store.*
    if_overflow: >
      POI's HSSF and XSSF workbooks keep every cell on the heap. Write with the streaming `SXSSFWorkbook`, and read with the
      event API (`XSSFReader`, `HSSFEventFactory`).
