"""Tables, LaTeX and plots."""
