"""Where a spectrum comes from: a power law, the sphere, data or a file."""
