"""Trees and forests with scikit-learn's interface."""
