"""The game under other libraries' interfaces."""
