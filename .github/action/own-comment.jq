# The address of the comment to replace, if any. Anyone can write the marker, so only a comment by this token counts.
[.comments[] | select(.viewerDidAuthor and (.body | startswith(env.MARKER)))][0].url // ""
