"""The Sphinx extension, the pages and their assets, publishing and serving."""
