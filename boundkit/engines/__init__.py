"""Expectations of a claim: sampled, enumerated, or by the recursion of second moments."""
