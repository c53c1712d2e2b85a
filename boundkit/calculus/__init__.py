"""A bound as a formula: its value, its best parameters and its rate."""
