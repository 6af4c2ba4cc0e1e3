"""Cubic splines on uneven knots."""
