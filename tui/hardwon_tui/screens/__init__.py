"""The five main screens, what they share, the playground and the settings editor."""
