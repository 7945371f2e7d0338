"""What in a data set could mislead an experiment."""
