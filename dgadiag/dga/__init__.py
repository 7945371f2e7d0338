"""The names of gases and faults, and when two samples are the same one."""
