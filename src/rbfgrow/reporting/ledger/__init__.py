"""The ledger: every number that the papers print, beside ours, with a verdict."""
