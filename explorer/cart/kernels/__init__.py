"""The compiled split search and routing. Only `explorer.cart` calls into it."""
