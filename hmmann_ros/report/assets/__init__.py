"""The page's markup, style and scripts, which `page` puts into one file."""
