"""Documents and workbooks that are ZIP archives of XML: .docx, .hwpx and .xlsx.

A reader locates each paragraph's text as byte offsets into its XML part. The model receives the
paragraphs as plain text, and its edits are spliced into the original bytes.
"""
