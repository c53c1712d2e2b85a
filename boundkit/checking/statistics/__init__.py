"""From sampled runs to intervals and a verdict."""
