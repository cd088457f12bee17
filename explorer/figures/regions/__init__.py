"""Decision regions, which several pages draw."""
