"""Firecrawl's API, translated to our tools."""
