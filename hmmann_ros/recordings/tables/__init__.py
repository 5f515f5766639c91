"""CSV files, as people save them, as steps."""
