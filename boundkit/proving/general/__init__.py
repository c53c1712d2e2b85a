"""The search for general proofs. It guesses lemmas from the claim's shape, and solves for their weights exactly."""
