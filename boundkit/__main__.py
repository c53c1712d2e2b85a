"""`python -m boundkit` is the `boundkit` command."""

from boundkit.cli import main

if __name__ == "__main__":
    main()
