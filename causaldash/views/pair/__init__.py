"""One pair in depth, as parts that the page, the report and the workbook share."""
