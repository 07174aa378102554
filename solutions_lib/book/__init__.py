"""Chapters as data: reading, ids, givens and the audit."""
