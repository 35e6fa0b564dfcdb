"""Results -> Plotly figures. No fitting happens here."""
