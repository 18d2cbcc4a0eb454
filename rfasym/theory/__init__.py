"""The curve of a theory, and everything that is read off it."""
