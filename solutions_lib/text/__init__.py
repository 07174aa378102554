"""Evaluating mathematics as it is written: the text of a book, and a reader's homework."""
