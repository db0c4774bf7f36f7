"""What the commands and the Python API both do, from the names that a user gives."""
