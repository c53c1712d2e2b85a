"""Tables in LaTeX, Markdown and CSV."""
