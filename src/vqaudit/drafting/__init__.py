"""Questions on a user's DICOM studies, from their headers and their reports."""
