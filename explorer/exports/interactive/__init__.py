"""One HTML file with working controls, made of the app's own frames and scripts.

`runs` and `members` each make a `Show`, of a table's trees or of a fitted model's, from the frames
of `frames`. `page` packs it with the scripts, and player.js plays it.
"""
