"""What a tree is asked to learn: the target, the features and the test rows."""
