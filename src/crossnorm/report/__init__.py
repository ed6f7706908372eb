"""The report: findings, figures and tables made from the published tables alone."""
