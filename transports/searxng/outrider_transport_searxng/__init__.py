"""SearXNG's API, translated to our tools."""
