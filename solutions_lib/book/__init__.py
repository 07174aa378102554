"""Chapters as data: reading, auditing, running, and making the site, notebooks and print."""
