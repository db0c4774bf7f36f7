"""The engine: requests in, stored answers out. Only `engine.local` needs torch."""
