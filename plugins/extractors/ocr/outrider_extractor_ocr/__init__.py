"""The text of scans and images, by OCR on this machine."""
