"""Topics of situations and norms, and how they relate to contradiction."""
