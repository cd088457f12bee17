"""Training rows with each feature sorted once: the engine's input, for code outside `cart`."""

from explorer.cart.kernels.presort import Presorted, presort

__all__ = ["Presorted", "presort"]
