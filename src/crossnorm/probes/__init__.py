"""How evenly a model knows cultures: items, prompts, replies and their statistics."""
