"""``solutions exam``: papers and keys from chosen drills and exercises."""
