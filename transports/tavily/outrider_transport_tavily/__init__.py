"""Tavily's API, translated to our tools."""
