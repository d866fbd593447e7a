"""Folders, databases and places in HDFS that an admin lets workflows reach."""
