"""What each kind of plugin object promises."""
