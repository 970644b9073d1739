"""The HTML, the style and the script of every page."""
