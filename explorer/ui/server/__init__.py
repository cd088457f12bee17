"""The server process: starting it, its static files and its memory."""
