"""What we print, with other people's text made safe for it."""
