"""What a referee attaches: the report on an audit, in LaTeX and in Markdown."""
