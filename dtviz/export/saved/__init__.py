"""The contents of model files, project files and links, and how they are checked."""
