"""From a config to units, with one module for each stage."""
