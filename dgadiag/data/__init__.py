"""Reading samples, deriving features and splitting rows."""
