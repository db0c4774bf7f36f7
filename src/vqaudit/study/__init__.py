"""The study in the working folder: its DVC stages, and their verification."""
