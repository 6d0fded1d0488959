"""Word, Excel, PowerPoint, OpenDocument, EPUB and RTF to markdown."""
