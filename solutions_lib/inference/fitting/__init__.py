"""The search for a maximum of the likelihood, and the method of moments."""
