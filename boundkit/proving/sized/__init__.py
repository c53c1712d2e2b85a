"""The worst case at one size, as a semidefinite program."""
