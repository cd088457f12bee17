"""Frames: what some views show at each stop of a control, for a browser to play with no server."""
