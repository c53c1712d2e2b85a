"""False statements from the field's known pitfalls, each with a counterexample that owes nothing to the search.

The search was tuned on those in `tuned.py`. Those in `held_out.py` were written afterwards. All are model-written.
"""
