"""Run long calls in the background, and follow them."""
