"""The instances that are searched, by `falsify` and by random testing."""
