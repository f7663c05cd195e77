"""Sources on the disk: folders, saved pages, web archives and tables."""
