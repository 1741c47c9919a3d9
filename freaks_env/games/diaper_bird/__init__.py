"""Diaper Bird: build weirdos from tops, middles and bottoms, and rob the other players."""
