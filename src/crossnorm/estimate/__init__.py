"""An upper bound on what a study has yet to pay its hosted models."""
