"""Tables, statistics, figures and pages, built from stored units. Computes no experiment."""
