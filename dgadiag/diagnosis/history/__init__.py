"""One account of each transformer: its samples and events, its rises and its alarms."""
