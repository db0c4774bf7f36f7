"""Pictures, DICOM, volumes and video, each opened as a stack of frames."""
