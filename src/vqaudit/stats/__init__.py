"""Statistics over clustered items: arrays in, numbers out."""
