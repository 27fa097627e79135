"""The tables of the two papers, made from the cubes."""
