"""The ledger: every number that a paper prints, beside ours, with a verdict."""
