"""Integrals, sums, closed forms and Newton's method: functions in, numbers out."""
