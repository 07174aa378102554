"""Checking the text that a student reads against the exercise's model, givens and answers."""
