"""A visitor's choices, and the tables and trees that are made from them."""
