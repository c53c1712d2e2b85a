"""The order of a bound as n grows."""
