"""Reading a user's table, and its fitted encoding."""
