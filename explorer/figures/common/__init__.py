"""What figures share: colours, axes, points, and pieces of Plotly and HTML."""
