"""How numbers, dates, gases, headers, faults and equipment are written.

These functions judge a text and know nothing of files.
"""
