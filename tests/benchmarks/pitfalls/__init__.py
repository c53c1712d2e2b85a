"""False statements from the field's known pitfalls, each with a counterexample that owes nothing to the search.

The search was tuned on those in `tuned.py` and `watched.py`, and not on those in `held_out.py` and `asymptotic.py`.
All are model-written.
"""
