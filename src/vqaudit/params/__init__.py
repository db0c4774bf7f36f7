"""`params.yaml`: its sections, the checks that they fit together, and its reader."""
