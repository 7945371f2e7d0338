"""Reads the folders of earlier releases as what they are in today's format."""
