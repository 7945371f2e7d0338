"""Feature selection by metaheuristics."""
