"""Tables, figures and the ledger, from stored results alone."""
