"""Bring public files and Hub data sets to where the jobs read them."""
