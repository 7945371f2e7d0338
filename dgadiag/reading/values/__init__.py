"""Turns the cells of a table into numbers, dates and classes."""
